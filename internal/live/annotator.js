import { element, fill, isShortcut, shareKeys, targetIn } from "./common.js";
import { connect, said } from "./connection.js";
import { Palette } from "./palette.js";
import { SavedList } from "./saved.js";
import { extentOf, SentenceView } from "./sentence.js";

const help = [
  ["Drag, or ← → with Shift", "Choose words."],
  ["Click a span, or ↑ ↓", "Choose a span. The arrows also stop at capitalised words and numbers."],
  ["A tag's key, or a click on it", "Give them that tag. It replaces the spans that they overlap."],
  ["The same with Shift", "Give them that tag, nested in or around those spans."],
  ["Delete, or ×", "Say that they are no entity."],
  ["?", "Say that you do not know what they are."],
  ["/", "Type the start of a tag. ?Name is any tag under Name, !Name anything but that, and +Name a new tag."],
  ["Escape", "Choose nothing. A second Escape leaves the widget."],
];

/** @type {(counts: Counts) => string[]} */
const summary = ({ corpus, review, saved, changed, left, guesses, right, working }) => {
  if (review) return working ? [`${saved} sentences in ${corpus}`] : [`${left} left to check in ${corpus}`, `${changed} corrected`];
  const last = guesses === 1 ? `the last guess was ${right ? "right" : "wrong"}` : `${right} of the last ${guesses} guesses right`;
  return [`${saved} saved in ${corpus}`, ...(guesses ? [last] : [])];
};

/** The annotation page. Go holds the labels, and this holds only what is chosen. */
class Annotator {
  /** @type {Card | undefined} */
  card;
  before = -1;
  ended = false;
  closed = false;
  poll = 0;
  failures = 0;
  /** Requests go one at a time, in the order of the keys. */
  queue = Promise.resolve();

  counts = element("span", { class: "counts" });
  working = element("span", { class: "faint working" });
  place = element("span", { class: "place" });
  remarks = element("div", { class: "remarks" });
  alert = element("div", { class: "notice", role: "alert" });
  trouble = element("div", { class: "notice" });
  actions = element("div", { class: "actions" });
  typed = element("input", { placeholder: "/ tag, or +NewTag", "aria-label": "Type a tag", size: 14 });
  nest = element("input", { type: "checkbox" });
  view = new SentenceView((span) => this.act({ do: "relabel", span, label: "O", typed: false, nest: false }));
  palette = new Palette((label, nest) => this.label(label, nest));
  saved = new SavedList(
    (query, offset) => this.send(() => ({ do: "list", query, offset })),
    (number) => {
      this.root.focus();
      this.send(() => ({ do: "open", number }));
    },
  );
  root = element("div", { class: "tagloom-annotator tex2jax_ignore mathjax_ignore", tabindex: 0, role: "application" });

  /** @param {Model} model */
  constructor(model) {
    /** @type {(request: AnnotatorRequest) => Promise<AnnotatorReply>} */
    this.ask = connect(model, (message) => fill(this.alert, message));
    const keys = help.map(([key, does]) => element("tr", {}, element("th", {}, key), element("td", {}, does)));
    const nest = element("label", { title: "Keep the spans that a new one overlaps. Shift does that once." }, this.nest, "Nest");
    fill(
      this.root,
      element("div", { class: "bar" }, this.counts, this.working, this.place),
      this.palette.node,
      this.view.node,
      this.view.spoken,
      element("div", { class: "bar" }, this.actions, element("div", { class: "actions" }, this.typed, nest)),
      element("div", { class: "hint faint" }, element("span", { class: "away" }, "Click here to use the keys. "), hint),
      this.alert,
      this.remarks,
      this.trouble,
      this.saved.node,
      element("details", {}, element("summary", {}, "Keys"), element("table", {}, keys)),
    );
    this.root.ariaLabel = "Annotation";
    this.root.onkeydown = (event) => this.onKey(event);
    // The focus stays on the root after a click, so that Enter still accepts.
    this.root.onclick = (event) => {
      if (event.detail > 0 && !targetIn(event, "input:not([type=checkbox])")) this.root.focus({ preventScroll: true });
    };
    shareKeys(this.root);
    this.send(() => ({ do: "show" }));
  }

  /**
   * Sends a request after the earlier ones. It is made only then, and dropped if one of those has failed.
   * @param {() => AnnotatorRequest | undefined} make
   */
  send(make) {
    const failures = this.failures;
    this.queue = this.queue.then(async () => {
      const request = failures === this.failures && !this.closed ? make() : undefined;
      if (!request) return;
      try {
        this.show(request, await this.ask(request));
      } catch (error) {
        this.failures++;
        fill(this.alert, said(error));
      }
    });
  }

  /**
   * Acts on the sentence that shows now. A key that was pressed before the next one appeared must not reach that one.
   * @param {CardAction} action
   */
  act(action) {
    const id = this.card?.id;
    this.send(() => (this.card && this.card.id === id ? { ...action, card: id, version: this.card.version } : undefined));
  }

  /** @type {(label: string, nest?: boolean, typed?: boolean) => void} */
  label(label, nest = false, typed = false) {
    const { chosen } = this.view;
    if (!chosen) return fill(this.alert, "First drag across some words, or click a span.");
    nest ||= this.nest.checked && !chosen.span;
    this.act({ do: chosen.span && !nest ? "relabel" : "mark", span: extentOf(chosen), label, typed, nest });
  }

  back() {
    this.send(() => (this.before >= 0 ? { do: "open", number: this.before } : undefined));
  }

  /** @type {(request: AnnotatorRequest, reply: AnnotatorReply) => void} */
  show(request, { counts, card, list, before, end, stale }) {
    fill(this.counts, summary(counts).join(" · "));
    fill(this.working, counts.working ? `${counts.working}…` : counts.models > 0 && `retrained ${counts.models}×`);
    fill(this.trouble, counts.trouble && said(counts.trouble));
    if (list) this.saved.show(list);
    if (stale) this.failures++;
    if (request.do !== "status" && request.do !== "list") {
      [this.card, this.before, this.ended] = [card, before, Boolean(end)];
      fill(this.alert, stale);
      this.draw(end);
      if (request.do === "accept") this.saved.refresh();
    }
    clearTimeout(this.poll);
    const awaitsCard = () => !this.card && !this.ended;
    if (counts.working || awaitsCard()) this.poll = setTimeout(() => this.send(() => ({ do: awaitsCard() ? "show" : "status" })), 700);
  }

  /** @param {string | undefined} end */
  draw(end) {
    const { card } = this;
    /** @type {(name: string, key: string, enabled: boolean, click: () => void) => HTMLElement} */
    const button = (name, key, enabled, click) =>
      element("button", { class: name.toLowerCase(), disabled: !enabled, click }, name, " ", element("kbd", {}, key));
    const hadFocus = this.actions.contains(document.activeElement) || this.remarks.contains(document.activeElement);
    this.view.show(card ?? { number: -1, words: [], spaced: [], spans: [] });
    if (card) this.palette.show(card.choices);
    else fill(this.view.node, element("span", { class: "faint" }, end ?? "The most suspect sentence will appear here."));
    this.root.dataset.card = card ? `${card.id}.${card.version}` : "";
    fill(this.place, card && card.number >= 0 && `${card.current ? "sentence" : "correcting saved sentence"} ${card.number}`);
    fill(
      this.actions,
      button("Accept", "Enter", Boolean(card), () => this.act({ do: "accept" })),
      button(card?.current === false ? "Cancel" : "Skip", "s", Boolean(card), () => this.act({ do: "skip" })),
      button("Undo", "u", Boolean(card), () => this.act({ do: "undo" })),
      button("Back", "Backspace", this.before >= 0, () => this.back()),
    );
    const take = button("Agree", "a", true, () => this.act({ do: "suggest" }));
    const remarks = card?.remarks.map((remark) => element("div", {}, remark));
    fill(this.remarks, card?.suggestion && element("div", {}, card.suggestion, " ", take), remarks);
    if (hadFocus) this.root.focus({ preventScroll: true });
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const handled = event.target === this.typed ? this.onTyping(event) : this.onCommand(event);
    if (handled) event.preventDefault();
  }

  /** @param {KeyboardEvent} event */
  onTyping(event) {
    const enters = event.key === "Enter" && !isShortcut(event) && !event.isComposing;
    if (!enters && event.key !== "Escape") return false;
    if (enters && this.typed.value.trim()) this.label(this.typed.value, false, true);
    this.typed.value = "";
    this.root.focus();
    return true;
  }

  /** @param {KeyboardEvent} event */
  onCommand(event) {
    const key = event.key === "z" && (event.ctrlKey || event.metaKey) ? "u" : isShortcut(event) ? "" : event.key;
    const isForControl = targetIn(event, "input[type=search]") || (key === "Enter" && targetIn(event, "button, summary"));
    if (!key || isForControl || (key === "Escape" && !this.view.chosen)) return false;
    if (this.view.move(event)) return true;
    /** @type {Record<string, (() => void) | undefined>} */
    const commands = {
      enter: () => this.act({ do: "accept" }),
      s: () => this.act({ do: "skip" }),
      u: () => this.act({ do: "undo" }),
      a: () => this.act({ do: "suggest" }),
      backspace: () => (this.view.chosen ? this.label("O") : this.back()),
      delete: () => this.label("O"),
      escape: () => this.view.choose(undefined),
      "?": () => this.label("?"),
      "/": () => this.typed.focus(),
    };
    const label = this.palette.labelOf(event);
    const command = commands[key.toLowerCase()] ?? (label && (() => this.label(label, event.shiftKey)));
    if (command && !event.repeat) command(); // a key that is held down must not accept sentences unread
    return Boolean(command);
  }
}

const hint = "Drag across words or click a span, then pick its tag. A dashed span is the model's guess.";

/** @type {Widget} */
export const widget = {
  render({ model, el }) {
    const annotator = new Annotator(model);
    el.append(annotator.root);
    return () => {
      annotator.closed = true;
    };
  },
};
