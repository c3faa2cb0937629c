import { explore } from "./tree.js";

/** @type {(root: HTMLElement, explorer: Explorer, still: Element) => void} */
export const draw = (root, explorer, still) => {
  root.append(...still.querySelectorAll("img"));
  if (explorer.editor) root.dataset.editor = explorer.editor;
  explore(root, explorer);
};
