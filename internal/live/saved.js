import { element, fill } from "./common.js";
import { drawSentence } from "./sentence.js";

/** The list of stored sentences, from which any can be opened again. */
export class SavedList {
  offset = 0;
  query = element("input", { type: "search", placeholder: "Find a text or a tag", "aria-label": "Find a saved sentence" });
  rows = element("div", { class: "rows" });
  pager = element("span", {});
  node = element("details", {}, element("summary", {}, "Saved sentences"), this.query, this.pager, this.rows);

  /**
   * @param {(query: string, offset: number) => void} request asks for a listing
   * @param {(number: number) => void} open
   */
  constructor(request, open) {
    this.request = request;
    this.open = open;
    this.node.ontoggle = () => this.refresh();
    this.query.oninput = () => this.refresh(0);
  }

  refresh(offset = this.offset) {
    if (this.node.open) this.request(this.query.value, offset);
  }

  /** @param {Listing} listing */
  show({ sentences, offset, total }) {
    this.offset = offset;
    const end = offset + sentences.length;
    /** @type {(sentence: Sentence) => HTMLElement} */
    const row = (sentence) =>
      element(
        "button",
        { class: "row", "data-number": sentence.number, click: () => this.open(sentence.number) },
        element("span", { class: "faint" }, String(sentence.number)),
        element("span", { dir: "auto" }, drawSentence(sentence, false)),
      );
    fill(this.rows, sentences.map(row));
    fill(
      this.pager,
      offset > 0 && element("button", { "aria-label": "Previous page", click: () => this.refresh(offset - 1) }, "‹"),
      total ? ` ${offset + 1} to ${end} of ${total} ` : " none",
      end < total && element("button", { "aria-label": "Next page", click: () => this.refresh(end) }, "›"),
    );
  }
}
