import { largest, score, solve } from "./chain.js";
import { element, fill, isShortcut, tagName, targetIn, text } from "./common.js";

/** @typedef {Map<Column, boolean>[]} Rules By token: true for a column that it is pinned to, and false for one that is forbidden. */

/** @type {(root: HTMLElement, data: Marginals) => void} */
export const draw = (root, data) => {
  const chain = { start: data.start.map(score), end: data.end.map(score), steps: data.steps.map((row) => row.map(score)) };
  /** @type {(columns: Column[]) => Column[]} */
  const descend = (columns) => columns.flatMap((c) => [c, ...descend(c.under ?? [])]);
  const columns = descend(data.columns);
  /** @type {Rules} */
  let rules = data.tokens.map(() => new Map());

  /** @param {Rules} rules Gives the marginals and the best path under them, for all sentences together. */
  const infer = (rules) => {
    /** @type {import("./chain.js").Solution & { starts: Set<number> }} */
    const all = { logZ: 0, path: [], marginals: [], starts: new Set() };
    for (const sentence of data.emissions) {
      const first = all.marginals.length;
      /** @type {(t: number, s: number) => boolean} */
      const allows = (t, s) => [...rules[first + t]].every(([column, pinned]) => column.sums.includes(data.tagOf[s]) === pinned);
      const one = solve(
        chain,
        sentence.map((row, t) => row.map((x, s) => (allows(t, s) ? score(x) : -Infinity))),
      );
      all.logZ += one.logZ;
      all.starts.add(first);
      all.path.push(...one.path);
      all.marginals.push(...one.marginals);
    }
    return all;
  };
  const free = infer(rules);
  let belief = free,
    focus = "0 0";
  /** @type {(t: number, column: Column) => number} */
  const sum = (t, column) => belief.marginals[t].reduce((p, x, s) => p + (column.sums.includes(data.tagOf[s]) ? x : 0), 0);
  const peaks = new Map(columns.map((c) => [c, largest(data.tokens.map((_, t) => sum(t, c)))]));
  const isEmpty = (/** @type {Column} */ c) => (peaks.get(c) ?? 0) < 0.05;
  const folded = new Set(columns.filter((c) => c.under && isEmpty(c)));
  // The empty columns go last, so that the answer is in view however many tags there are.
  for (const siblings of [data.columns, ...columns.map((c) => c.under ?? [])]) siblings.sort((a, b) => +isEmpty(a) - +isEmpty(b));
  const given = (/** @type {number} */ t) => (data.pins ?? []).filter((pin) => pin.token === t);

  const reading = element("div", { class: "reading" }),
    frame = element("div", { class: "frame" });
  const status = element("span", { role: "status" });
  const clear = element(
    "button",
    {
      class: "control",
      click: () =>
        adopt(
          data.tokens.map(() => new Map()),
          focus,
        ),
    },
    "Clear",
  );
  const hint =
    "Click a word to choose its tag, or a square to pin it (●), forbid it (✕) and free it. " +
    "A parent's column is the sum of those under it. Outlines mark the best path. Keys: arrows and Enter.";
  root.append(reading, frame, element("div", {}, status, clear), element("div", { class: "note" }, hint));

  /** @type {(wanted: Rules, at: string) => void} */
  const adopt = (wanted, at) => {
    const next = infer(wanted);
    if (next.logZ > -Infinity) [rules, belief] = [wanted, next];
    show(at);
    if (next.logZ === -Infinity) status.textContent = "No path satisfies that constraint, so nothing has changed.";
  };
  // A pin replaces a token's other rules. Forbidding a tag removes any pin that it would contradict.
  /** @type {(t: number, column: Column | undefined, pinned: boolean | undefined, at: string) => void} */
  const rule = (t, column, pinned, at) => {
    /** @type {(rule: [Column, boolean]) => boolean | undefined} */
    const stays = ([other, isPin]) =>
      column && !pinned && other !== column && (pinned === undefined || !isPin || other.sums.some((tag) => !column.sums.includes(tag)));
    const own = new Map([...rules[t]].filter(stays));
    if (column && pinned !== undefined) own.set(column, pinned);
    adopt(rules.with(t, own), at);
  };
  /** @type {(t: number) => string} */
  const described = (t) => [...rules[t]].map(([column, pinned]) => (pinned ? "is " : "is not ") + column.name).join(" and ");

  /** @type {(t: number) => HTMLElement} */
  const word = (t) => {
    /** @type {[Column?, boolean?][]} */
    const choices = [[]];
    for (const pinned of [true, false]) for (const column of columns) choices.push([column, pinned]);
    /** @type {(choice: [Column?, boolean?]) => string} */
    const name = ([column, pinned]) => (column ? (pinned ? "is " : "is not ") + column.name : "any tag");
    const chosen = choices.findLastIndex(([column, pinned]) => !column || rules[t].get(column) === pinned);
    const menu = element(
      "select",
      { "aria-label": data.tokens[t], "data-at": `${t} 0` },
      choices.map((choice, i) => element("option", { selected: i === chosen }, name(choice))),
    );
    menu.onchange = () => rule(t, choices[menu.selectedIndex][0], choices[menu.selectedIndex][1], `${t} 0`);
    const label = element("span", { class: rules[t].size || given(t).length ? "word chosen" : "word" }, data.tokens[t], menu);
    return element("th", { class: "first", scope: "row" }, label);
  };
  /** @type {(t: number, column: Column, j: number) => HTMLElement} */
  const square = (t, column, j) => {
    const fixed = given(t).find((pin) => pin.tag === column.name);
    const p = sum(t, column),
      pinned = fixed ? !fixed.not : rules[t].get(column),
      at = `${t} ${j + 1}`;
    const best = column.sums.includes(data.tagOf[belief.path[t]]) && (!column.under || folded.has(column));
    const state = pinned === undefined ? "" : pinned ? ", pinned" : ", forbidden";
    const button = element(
      "button",
      {
        "data-at": at,
        "data-p": p,
        "aria-label": `${data.tokens[t]}, ${column.name}, ${p.toFixed(2)}${state}`,
        click: () => {
          if (fixed) fill(status, "That pin was given with the command, so it cannot be changed here.");
          else rule(t, column, pinned === undefined ? true : pinned ? false : undefined, at);
        },
      },
      pinned === false ? "✕" : (pinned ? "● " : "") + (p < 0.005 ? "·" : p.toFixed(2)),
    );
    const style = `background:rgba(40,130,220,${(0.6 * p).toFixed(2)})`;
    return element("td", { class: `cell${best ? " best" : ""}${pinned ? " pinned" : ""}`, style }, button);
  };

  // An open column takes a row of the header, and under it come its sum and its parts.
  /** @type {(column: Column) => Column[]} */
  const parts = (column) => (folded.has(column) ? [] : (column.under ?? []));
  /** @type {(list: Column[]) => Column[]} */
  const visible = (list) => list.flatMap((c) => [c, ...visible(parts(c))]);
  /** @type {(list: Column[]) => number} */
  const height = (list) => (list.length ? 1 + Math.max(...list.map((c) => height(parts(c)))) : 0);
  const header = () => {
    const rows = Array.from({ length: height(data.columns) }, () => element("tr", {}));
    rows[0].append(element("th", { class: "first", rowspan: rows.length }));
    /** @type {(column: Column, depth: number) => void} */
    const add = (column, depth) => {
      const open = parts(column).length > 0,
        at = `fold ${columns.indexOf(column)}`;
      const toggle = () => {
        if (!folded.delete(column)) folded.add(column);
        show(at);
      };
      const title = column.under
        ? element("button", { "data-at": at, "aria-expanded": String(open), click: toggle }, open ? "▾ " : "▸ ", tagName(column))
        : tagName(column);
      /** @type {import("./common.js").Attributes} */
      const size = open ? { class: "group", colspan: visible([column]).length } : { rowspan: rows.length - depth };
      rows[depth].append(element("th", size, title));
      if (open) rows[depth + 1].append(element("th", { rowspan: rows.length - depth - 1 }, "sum"));
      for (const part of parts(column)) add(part, depth + 1);
    };
    for (const column of data.columns) add(column, 0);
    return element("thead", {}, rows);
  };

  const spans = () => {
    /** @type {{ words: string, tag: Tag | false }[]} */
    const found = [];
    belief.path.forEach((s, t) => {
      const before = belief.path[t - 1],
        tag = data.tagOf[s];
      const goesOn = tag > 0 && !belief.starts.has(t) && data.tagOf[before] === tag && data.joins[before][s] === "1";
      if (goesOn) found[found.length - 1].words += ` ${data.tokens[t]}`;
      else found.push({ words: data.tokens[t], tag: tag > 0 && data.tags[tag] });
    });
    /** @type {(tag: Tag) => string} */
    const style = (tag) => `background:color-mix(in srgb,${tag.color} 25%,transparent);border-bottom:2px solid ${tag.color}`;
    /** @type {(words: string, tag: Tag) => HTMLElement} */
    const entity = (words, tag) => element("span", { class: "entity", style: style(tag) }, words, " ", element("b", {}, tag.name));
    return found.flatMap(({ words, tag }) => [tag ? entity(words, tag) : text(words), " "]);
  };

  /** @type {(at: string) => HTMLElement | null} */
  const find = (at) => frame.querySelector(`[data-at="${at}"]`);
  // The squares are one stop for the Tab key, and the arrows move among them.
  /** @type {(at: string) => void} */
  const rove = (at) => {
    if (!at.startsWith("fold")) focus = at;
    if (!find(focus)) focus = "0 0";
    for (const stop of frame.querySelectorAll("tbody [data-at]")) stop.setAttribute("tabindex", stop === find(focus) ? "0" : "-1");
  };
  /** @type {(at?: string) => void} */
  const show = (at) => {
    const shown = visible(data.columns),
      { scrollLeft, scrollTop } = frame;
    const rows = data.tokens.map((_, t) =>
      element(
        "tr",
        {},
        word(t),
        shown.map((column, j) => square(t, column, j)),
      ),
    );
    frame.replaceChildren(element("table", {}, header(), element("tbody", {}, rows)));
    frame.scrollTo(scrollLeft, scrollTop);
    reading.replaceChildren(...spans());
    const said = data.tokens.flatMap((token, t) => (rules[t].size ? [`${token} ${described(t)}`] : []));
    const probability = Math.exp(belief.logZ - free.logZ).toPrecision(2);
    status.textContent = said.length ? text(`Given that ${said.join(", ")}. The model gave that a probability of ${probability}.`) : "";
    clear.hidden = !said.length;
    rove(at ?? focus);
    if (at) (find(at) ?? find(focus))?.focus();
  };
  frame.onkeydown = (event) => {
    const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    const from = targetIn(event, "tbody [data-at]")?.dataset.at;
    if (!step || isShortcut(event) || !from) return;
    event.preventDefault();
    const at = from
      .split(" ")
      .map((x, i) => Number(x) + step[i])
      .join(" ");
    if (!find(at)) return;
    rove(at);
    find(at)?.focus();
  };
  show();
};
