import { element, fill, targetIn } from "./common.js";

/** @typedef {{ anchor: number, head: number, span?: Span }} Chosen The words from anchor to head, or an existing span. */

/** @type {(chosen: Chosen) => Extent} */
export const extentOf = ({ anchor, head, span }) => span ?? { start: Math.min(anchor, head), end: Math.max(anchor, head) + 1 };

/** @type {(span: Span) => Chosen} */
const chooseSpan = (span) => ({ anchor: span.start, head: span.end - 1, span });

/** @type {(label: string) => string} Words a label, which may be partial. */
export const labelName = (label) => {
  if (label === "?") return "unknown";
  if (label.startsWith("?")) return `any ${label.slice(1)}`;
  return label.length > 1 && label.startsWith("!") ? `not ${label.slice(1)}` : label;
};

/**
 * Draws a sentence's words inside its spans. A span that crosses the end of another is drawn in two pieces.
 * @param {Sentence} sentence
 * @param {boolean} removable whether each span has a button that removes it
 */
export const drawSentence = ({ words, spaced, spans }, removable) => {
  const pieces = spans.map((span, index) => ({ ...span, index }));
  /** @type {(from: number, to: number) => (Node | string)[]} */
  const between = (from, to) => {
    const nodes = [];
    for (let t = from; t < to; ) {
      if (t > from && spaced[t]) nodes.push(" ");
      const piece = pieces.find((p) => p.start === t && p.end > t);
      if (!piece) {
        nodes.push(element("span", { class: "word", "data-word": t }, words[t++]));
        continue;
      }
      const end = Math.min(piece.end, to);
      piece.start = end;
      const remove = removable && element("span", { class: "remove", title: "Remove this span" }, "×");
      const attributes = { class: piece.guess ? "span guess" : "span", "data-span": piece.index, style: `--tag:${piece.color}` };
      nodes.push(element("span", attributes, between(t, end), end === piece.end && element("b", {}, labelName(piece.label), remove)));
      t = end;
    }
    return nodes;
  };
  return between(0, words.length);
};

/** @type {(sentence: Sentence) => Chosen[]} Lists the spans, and the runs of other words that start with a capital or a digit. */
const stopsOf = ({ words, spans }) => {
  /** @type {Chosen[]} */
  const runs = [];
  words.forEach((word, t) => {
    if (!/^[\p{Lu}\p{N}]/u.test(word) || spans.some((span) => span.start <= t && t < span.end)) return;
    const last = runs.at(-1);
    if (last?.head === t - 1) last.head = t;
    else runs.push({ anchor: t, head: t });
  });
  return [...spans.map(chooseSpan), ...runs].sort((a, b) => a.anchor - b.anchor);
};

/** The sentence that is being corrected, in which words and spans are chosen by pointer or by key. */
export class SentenceView {
  /** @type {Sentence} */
  sentence = { number: -1, words: [], spaced: [], spans: [] };
  /** @type {Chosen | undefined} */
  chosen;
  node = element("div", { class: "sentence", dir: "auto" });
  // Screen readers cannot see the highlight.
  spoken = element("div", { class: "unseen", role: "status" });

  /** @param {(span: Span) => void} remove */
  constructor(remove) {
    this.node.onpointerdown = (down) => {
      if (down.button !== 0 || !this.sentence.words.length) return;
      const span = this.sentence.spans[Number(targetIn(down, "[data-span]")?.dataset.span)];
      if (targetIn(down, ".remove")) return remove(span);
      const before = this.chosen;
      const word = this.nearest(down);
      const anchor = down.shiftKey && before ? before.anchor : word;
      // A click chooses the span under it, and a second click its word.
      const wantsWord = !span || down.shiftKey || (before?.span === span && !targetIn(down, "b"));
      this.choose(wantsWord ? { anchor, head: word } : chooseSpan(span));
      this.node.setPointerCapture(down.pointerId);
      this.node.onpointermove = (move) => {
        const dragged = !this.chosen?.span || Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) > 4;
        if (dragged) this.choose({ anchor, head: this.nearest(move) });
      };
    };
    this.node.onlostpointercapture = () => {
      this.node.onpointermove = null;
    };
  }

  /** @param {Sentence} sentence */
  show(sentence) {
    this.sentence = sentence;
    fill(this.node, drawSentence(sentence, true));
    this.choose(undefined);
  }

  /** @param {MouseEvent} event */
  nearest({ clientX: x, clientY: y }) {
    const lineWeight = 20; // a word on the pointer's own line wins, however far along it is
    const distances = [...this.node.querySelectorAll(".word")].map((word) => {
      const box = word.getBoundingClientRect();
      return Math.max(0, box.left - x, x - box.right) + lineWeight * Math.max(0, box.top - y, y - box.bottom);
    });
    return distances.indexOf(distances.reduce((a, b) => Math.min(a, b)));
  }

  /** @param {Chosen | undefined} chosen */
  choose(chosen) {
    this.chosen = chosen;
    const { start, end } = chosen ? extentOf(chosen) : { start: 0, end: 0 };
    this.node.querySelectorAll(".word").forEach((word, t) => {
      word.classList.toggle("chosen", !chosen?.span && start <= t && t < end);
    });
    for (const span of this.node.querySelectorAll(".span")) {
      span.classList.toggle("chosen", this.sentence.spans[Number(span.getAttribute("data-span"))] === chosen?.span);
    }
    fill(this.spoken, this.sentence.words.slice(start, end).join(" "), chosen?.span && `, ${labelName(chosen.span.label)}`);
  }

  /**
   * Moves the choice by a key, and reports whether the key was one that does.
   * @param {KeyboardEvent} event
   */
  move({ key, shiftKey }) {
    const { chosen, sentence } = this;
    const last = sentence.words.length - 1;
    const forward = key === "ArrowDown" || key === (this.node.matches(":dir(rtl)") ? "ArrowLeft" : "ArrowRight");
    if (last < 0) return false;
    if (key === "ArrowUp" || key === "ArrowDown") {
      const stops = forward ? stopsOf(sentence) : stopsOf(sentence).reverse();
      const at = stops.findIndex((stop) => stop.anchor === chosen?.anchor && stop.head === chosen.head && stop.span === chosen.span);
      const beyond = stops.find((stop) => !chosen || (forward ? stop.anchor >= chosen.head : stop.anchor <= chosen.head));
      this.choose((at >= 0 ? stops[at + 1] : beyond) ?? stops[0]);
      return true;
    }
    const stepped = chosen ? Math.max(0, Math.min(last, chosen.head + (forward ? 1 : -1))) : forward ? 0 : last;
    const head = { ArrowLeft: stepped, ArrowRight: stepped, Home: 0, End: last }[key];
    if (head !== undefined) this.choose({ anchor: shiftKey && chosen ? chosen.anchor : head, head });
    return head !== undefined;
  }
}
