// text shows control characters, and those that reverse the text around them, as U+FFFD.
const text = (s) => String(s).replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");

// element makes one. Strings among its children are text, never markup.
const element = (name, attributes, ...children) => {
  const made = document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(key, value);
    else if (value !== false) made.setAttribute(key, text(value));
  }
  made.append(...children.flat().map((child) => (child instanceof Node ? child : text(child))));
  return made;
};

const tagName = (tag) => element("span", { style: `border-bottom:2px solid ${tag.color}` }, tag.name);

const start = (script, draw, { style, data }) => {
  const still = script?.previousElementSibling;
  if (!still) return;
  // The attribute keeps JupyterLab from taking the arrow keys for itself.
  const root = element("div", { class: "tagloom-live", "data-lm-suppress-shortcuts": "true" });
  draw(root, data, still);
  const sheet = document.createElement("style");
  sheet.textContent = style;
  still.replaceChildren(sheet, root);
};
