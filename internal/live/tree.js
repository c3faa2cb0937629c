import { element, fill, tagName } from "./common.js";

/**
 * Draws a hierarchy as a table, with menus for the gold label whose fine tags are ticked. It returns a function that draws another.
 * @param {HTMLElement} root
 * @param {Explorer} explorer
 * @returns {(explorer: Explorer, changed?: string[]) => void} changed has the tags to highlight
 */
export const explore = (root, explorer) => {
  /** @type {string[]} */
  let changed = [];
  const setMenu = element("select", { class: "control" });
  const labelMenu = element("select", { class: "control" });
  const status = element("div", { role: "status" });
  const frame = element("div", { class: "frame" });
  const hasCorpora = explorer.tagSets.some((set) => set.isCorpus);
  const counts = hasCorpora && " A corpus's column counts its entities, at the tag that its label stands for.";
  root.append(
    element("div", {}, element("label", {}, "Tag-set", setMenu), element("label", {}, "Gold label", labelMenu)),
    status,
    frame,
    element("div", { class: "note" }, "The leaves are the fine tags, and * marks those that the closure adds.", counts),
  );

  /** @type {(menu: HTMLSelectElement, list: { name: string }[], chosen: string, otherwise: number) => void} */
  const offer = (menu, list, chosen, otherwise) => {
    const names = list.map((one) => one.name);
    menu.replaceChildren(...names.map((name) => element("option", { value: name }, name)));
    menu.selectedIndex = names.includes(chosen) ? names.indexOf(chosen) : otherwise;
  };
  /** @type {(corpus: TagSet, row: Row) => string} */
  const count = (corpus, row) => {
    const labels = corpus.labels.slice(0, -1).filter((label) => label.tag === row.name);
    return labels.map((label) => (label.name === row.name ? "" : `${label.name} `) + label.count.toLocaleString("en")).join(", ");
  };
  const show = () => {
    const { rows, tagSets } = explorer;
    const corpora = tagSets.filter((set) => set.isCorpus);
    const fineTags = new Set(rows.flatMap((row) => row.fine));
    const set = tagSets[setMenu.selectedIndex];
    const label = set.labels[labelMenu.selectedIndex];
    /** @type {(row: Row, at: number) => HTMLElement} */
    const line = (row, at) => {
      const allowed = row.fine.filter((tag) => label.fine.includes(tag)).length;
      const isFine = fineTags.has(row.name);
      const gold = isFine ? set.labels.findIndex((other) => other.fine.includes(row.name)) : -1;
      const choose = () => {
        labelMenu.selectedIndex = gold;
        show();
      };
      const name = row.added ? element("span", { class: "faint" }, `${row.name} *`) : tagName(row);
      const tick = isFine ? (allowed ? "✓" : "✕") : `${allowed} of ${row.fine.length}`;
      return element(
        "tr",
        { "data-allowed": isFine && allowed > 0 && row.name, "data-row": !row.added && at, class: changed.includes(row.name) && "changed" },
        element("th", { class: "first tree", scope: "row", style: `padding-left:${6 + 16 * row.depth}px` }, name),
        element("td", { class: isFine && allowed ? "allowed" : "faint" }, tick),
        element("td", {}, gold >= 0 && element("button", { tabindex: -1, click: choose }, set.labels[gold].name)),
        corpora.map((corpus) => element("td", { class: corpus === set && "chosen" }, count(corpus, row))),
      );
    };
    const titles = ["allowed", "its label", ...corpora.map((corpus) => corpus.name)].map((title) => element("th", {}, title));
    const header = element("thead", {}, element("tr", {}, element("th", { class: "first tree" }, "tag"), titles));
    fill(frame, element("table", {}, header, element("tbody", {}, rows.map(line))));
    fill(status, `Where ${set.name} has the label ${label.name}, the loss allows ${label.fine.length} of the ${fineTags.size} fine tags.`);
  };
  /** @param {string} chosen */
  const showLabels = (chosen) => {
    const { labels } = explorer.tagSets[setMenu.selectedIndex];
    offer(labelMenu, labels, chosen, labels.length - 1);
    show();
  };
  setMenu.onchange = () => showLabels("");
  labelMenu.onchange = show;
  /** @type {(next: Explorer, tags?: string[]) => void} */
  const update = (next, tags = []) => {
    [explorer, changed] = [next, tags];
    offer(setMenu, next.tagSets, setMenu.value, 0);
    showLabels(labelMenu.value);
  };
  update(explorer);
  return update;
};
