import { element, fill } from "./common.js";
import { labelName } from "./sentence.js";

// Each tag gets one of these keys, as far as they go. The other letters are commands.
const tagKeys = [..."1234567890qwertyiopdfghjklzxcvbnm"];

/** The tags, drawn as the hierarchy has them. */
export class Palette {
  node = element("div", { class: "palette", role: "group", "aria-label": "Tags" });
  /** @type {string[]} The label of each key. A label keeps its key when a new tag is added. */
  keyed = [];
  drawn = "";

  /** @param {(label: string, nest: boolean) => void} pick */
  constructor(pick) {
    this.pick = pick;
  }

  /** @param {Choice[]} choices */
  show(choices) {
    if (this.drawn === JSON.stringify(choices)) return;
    this.drawn = JSON.stringify(choices);
    /** @type {(list: Choice[]) => Choice[]} */
    const all = (list) => list.flatMap((choice) => [choice, ...all(choice.under)]);
    const labels = all(choices)
      .sort((a, b) => Math.sign(a.under.length) - Math.sign(b.under.length))
      .map((choice) => choice.label);
    this.keyed = [...new Set([...this.keyed.filter((label) => labels.includes(label)), ...labels])];
    /** @type {(choice: Choice, parent?: string) => HTMLElement} */
    const draw = ({ label, color, under }, parent) => {
      const key = tagKeys[this.keyed.indexOf(label)];
      const attributes = {
        class: "tag",
        style: `--tag:${color}`,
        "data-label": label,
        title: under.length > 0 && "Pick this if you are not sure which of the tags beside it is right",
        tabindex: -1,
        click: (/** @type {MouseEvent} */ event) => this.pick(label, event.shiftKey),
      };
      const name = parent === `?${label}` ? `other ${label}` : labelName(label);
      const button = element("button", attributes, key && element("kbd", {}, key), name);
      const parts = under.map((choice) => draw(choice, label));
      return parts.length ? element("div", { class: "family" }, button, parts) : button;
    };
    const buttons = choices.map((choice) => draw(choice));
    fill(this.node, buttons.length ? buttons : "There are no tags yet. Choose some words, and type a name such as +Person below.");
  }

  /**
   * Returns the label that a key stands for, with or without Shift.
   * @param {KeyboardEvent} event
   * @returns {string | undefined}
   */
  labelOf({ key, code }) {
    return this.keyed[tagKeys.indexOf(/^Digit\d$/.test(code) ? code.slice(-1) : key.toLowerCase())];
  }
}
