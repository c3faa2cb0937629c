/** @type {(s: string | number | boolean) => string} Shows control characters, and those that reverse the text around them, as U+FFFD. */
export const text = (s) => String(s).replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");

/** @typedef {Node | string | false | undefined} Child */
/** @typedef {{ [name: string]: string | number | boolean | ((event: MouseEvent) => void) }} Attributes */

/**
 * Makes an element. Strings among its children are text, never markup. A function among its attributes listens for that event.
 * @type {<Name extends keyof HTMLElementTagNameMap>(name: Name, attributes: Attributes, ...children: (Child | Child[])[])
 *   => HTMLElementTagNameMap[Name]}
 */
export const element = (name, attributes, ...children) => {
  const made = document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(key, /** @type {EventListener} */ (value));
    else if (value !== false) made.setAttribute(key, text(value));
  }
  fill(made, ...children);
  return made;
};

/** @type {(parent: Element, ...children: (Child | Child[])[]) => void} */
export const fill = (parent, ...children) =>
  parent.replaceChildren(...children.flat().flatMap((child) => (child ? [child instanceof Node ? child : text(child)] : [])));

/** @type {(event: Event, selector: string) => HTMLElement | null} Finds the element at or around an event's target. */
export const targetIn = (event, selector) => (event.target instanceof Element ? event.target.closest(selector) : null);

/** @type {(tag: Tag) => HTMLElement} */
export const tagName = (tag) => element("span", { style: `border-bottom:2px solid ${tag.color}` }, tag.name);

/**
 * Divides the keyboard between a picture and the notebook around it. Plain keys are the picture's, or an arrow would move to another
 * cell and x would cut this one. The notebook keeps its shortcuts, such as Shift+Enter and Ctrl+S, and Escape gives it all the keys back.
 * @param {HTMLElement} root
 */
export const shareKeys = (root) => {
  root.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.defaultPrevented) {
      if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
      /** @type {HTMLElement | null} */ (root.closest(".jp-Cell"))?.focus();
    } else if (event.defaultPrevented || !isShortcut(event)) {
      event.stopPropagation();
    }
  });
  // A browser clicks the focused button on Shift+Enter too.
  const ignoreShortcut = (/** @type {MouseEvent} */ event) => {
    if (event.detail === 0 && (event.shiftKey || event.ctrlKey || event.metaKey)) event.stopPropagation();
  };
  root.addEventListener("click", ignoreShortcut, { capture: true });
};

/** @type {(event: KeyboardEvent) => boolean} */
export const isShortcut = (event) => event.ctrlKey || event.metaKey || event.altKey || (event.shiftKey && event.key === "Enter");

/**
 * Turns the element before a script into a live picture. live.go writes the call.
 * @type {<Data>(script: Element | null, draw: (root: HTMLElement, data: Data, still: Element) => void,
 *   given: { style: string, data: Data }) => void}
 */
export const start = (script, draw, { style, data }) => {
  const still = script?.previousElementSibling;
  if (!still) return;
  const root = element("div", { class: "tagloom-live" });
  shareKeys(root);
  draw(root, data, still);
  const sheet = document.createElement("style");
  sheet.textContent = style;
  still.replaceChildren(sheet, root);
};
