const score = (x) => (x < -1e29 ? -Infinity : x);
const largest = (xs) => xs.reduce((a, b) => Math.max(a, b), -Infinity);
const logSumExp = (xs) => {
  const top = largest(xs);
  return top === -Infinity ? top : top + Math.log(xs.reduce((sum, x) => sum + Math.exp(x - top), 0));
};

// solve runs the forward, backward and Viterbi algorithms on one sentence, as package crf does.
const solve = ({ start, end, steps }, emissions) => {
  const forward = (combine) => {
    const rows = [start.map((x, s) => x + emissions[0][s])];
    for (const row of emissions.slice(1)) {
      const before = rows.at(-1);
      rows.push(row.map((x, to) => x + combine(before.map((y, from) => y + steps[from][to]))));
    }
    return rows;
  };
  const logAlpha = forward(logSumExp), best = forward(largest), logBeta = [end], path = [];
  for (let t = emissions.length - 1; t > 0; t--) {
    const after = logBeta[0];
    logBeta.unshift(steps.map((row) => logSumExp(row.map((x, to) => x + emissions[t][to] + after[to]))));
  }
  const logZ = logSumExp(logAlpha.at(-1).map((x, s) => x + end[s]));
  for (let t = emissions.length - 1; t >= 0 && logZ > -Infinity; t--) {
    const sums = best[t].map((x, s) => x + (path.length ? steps[s][path[0]] : end[s]));
    path.unshift(sums.indexOf(largest(sums)));
  }
  return { logZ, path, marginals: logAlpha.map((row, t) => row.map((x, s) => Math.exp(x + logBeta[t][s] - logZ))) };
};

const draw = (root, data) => {
  const chain = { start: data.start.map(score), end: data.end.map(score), steps: data.steps.map((row) => row.map(score)) };
  const descend = (columns) => columns.flatMap((c) => [c, ...descend(c.under ?? [])]);
  const columns = descend(data.columns);
  // rules[t] maps a column to true if token t is pinned to it, and to false if it is forbidden.
  let rules = data.tokens.map(() => new Map());

  // infer returns the marginals and the best path under some rules, for all sentences together.
  const infer = (rules) => {
    const all = { logZ: 0, path: [], marginals: [], starts: new Set() };
    for (const sentence of data.emissions) {
      const first = all.marginals.length;
      const allows = (t, s) => [...rules[first + t]].every(([column, pinned]) => column.sums.includes(data.tagOf[s]) === pinned);
      const one = solve(chain, sentence.map((row, t) => row.map((x, s) => (allows(t, s) ? score(x) : -Infinity))));
      all.logZ += one.logZ;
      all.starts.add(first);
      all.path.push(...one.path);
      all.marginals.push(...one.marginals);
    }
    return all;
  };
  const free = infer(rules);
  let belief = free, focus = "0 0";
  const sum = (t, column) => belief.marginals[t].reduce((p, x, s) => p + (column.sums.includes(data.tagOf[s]) ? x : 0), 0);
  const folded = new Set(columns.filter((c) => c.under && data.tokens.every((_, t) => sum(t, c) < 0.05)));

  const reading = element("div", { class: "reading" }), frame = element("div", { class: "frame" });
  const status = element("span", { role: "status" });
  const clear = element("button", { class: "control", click: () => adopt(data.tokens.map(() => new Map()), focus) }, "Clear");
  const hint = "Click a word to choose its tag, or a square to pin it (●), forbid it (✕) and free it. " +
    "A parent's column is the sum of those under it. Outlines mark the best path. Keys: arrows and Enter.";
  root.append(reading, frame, element("div", {}, status, clear), element("div", { class: "note" }, hint));

  const adopt = (wanted, at) => {
    const next = infer(wanted);
    if (next.logZ > -Infinity) [rules, belief] = [wanted, next];
    show(at);
    if (next.logZ === -Infinity) status.textContent = "No path satisfies that constraint, so nothing has changed.";
  };
  // A pin replaces a token's other rules. Forbidding a tag removes any pin that it would contradict.
  const rule = (t, column, pinned, at) => {
    const stays = ([other, isPin]) => column && !pinned && other !== column &&
      (pinned === undefined || !isPin || other.sums.some((tag) => !column.sums.includes(tag)));
    const own = new Map([...rules[t]].filter(stays));
    if (pinned !== undefined) own.set(column, pinned);
    adopt(rules.with(t, own), at);
  };
  const described = (t) => [...rules[t]].map(([column, pinned]) => (pinned ? "is " : "is not ") + column.name).join(" and ");

  const word = (t) => {
    const choices = [[], ...columns.map((c) => [c, true]), ...columns.map((c) => [c, false])];
    const name = ([column, pinned]) => (column ? (pinned ? "is " : "is not ") + column.name : "any tag");
    const chosen = choices.findLastIndex(([column, pinned]) => rules[t].get(column) === pinned);
    const menu = element("select", { "aria-label": data.tokens[t], "data-at": `${t} 0` },
      choices.map((choice, i) => element("option", { selected: i === chosen }, name(choice))));
    menu.onchange = () => rule(t, choices[menu.selectedIndex][0], choices[menu.selectedIndex][1], `${t} 0`);
    const label = element("span", { class: rules[t].size ? "word chosen" : "word" }, data.tokens[t], menu);
    return element("th", { class: "first", scope: "row" }, label);
  };
  const square = (t, column, j) => {
    const p = sum(t, column), pinned = rules[t].get(column), at = `${t} ${j + 1}`;
    const best = column.sums.includes(data.tagOf[belief.path[t]]) && (!column.under || folded.has(column));
    const state = pinned === undefined ? "" : pinned ? ", pinned" : ", forbidden";
    const button = element("button", {
      "data-at": at, "data-p": p, "aria-label": `${data.tokens[t]}, ${column.name}, ${p.toFixed(2)}${state}`,
      click: () => rule(t, column, pinned === undefined ? true : pinned ? false : undefined, at),
    }, pinned === false ? "✕" : (pinned ? "● " : "") + (p < 0.005 ? "·" : p.toFixed(2)));
    const style = `background:rgba(40,130,220,${(0.6 * p).toFixed(2)})`;
    return element("td", { class: `cell${best ? " best" : ""}${pinned ? " pinned" : ""}`, style }, button);
  };

  // An open column takes a row of the header, and under it come its sum and its parts.
  const parts = (column) => (folded.has(column) ? [] : column.under ?? []);
  const visible = (list) => list.flatMap((c) => [c, ...visible(parts(c))]);
  const height = (list) => (list.length ? 1 + Math.max(...list.map((c) => height(parts(c)))) : 0);
  const header = () => {
    const rows = Array.from({ length: height(data.columns) }, () => element("tr", {}));
    rows[0].append(element("th", { class: "first", rowspan: rows.length }));
    const add = (column, depth) => {
      const open = parts(column).length > 0, at = `fold ${columns.indexOf(column)}`;
      const toggle = () => {
        if (!folded.delete(column)) folded.add(column);
        show(at);
      };
      const title = column.under
        ? element("button", { "data-at": at, "aria-expanded": String(open), click: toggle }, open ? "▾ " : "▸ ", tagName(column))
        : tagName(column);
      const size = open ? { class: "group", colspan: visible([column]).length } : { rowspan: rows.length - depth };
      rows[depth].append(element("th", size, title));
      if (open) rows[depth + 1].append(element("th", { rowspan: rows.length - depth - 1 }, "sum"));
      for (const part of parts(column)) add(part, depth + 1);
    };
    for (const column of data.columns) add(column, 0);
    return element("thead", {}, rows);
  };

  const spans = () => {
    const found = [];
    belief.path.forEach((s, t) => {
      const before = belief.path[t - 1], tag = data.tagOf[s];
      const goesOn = tag > 0 && !belief.starts.has(t) && data.tagOf[before] === tag && data.joins[before][s] === "1";
      if (goesOn) found.at(-1).words += " " + data.tokens[t];
      else found.push({ words: data.tokens[t], tag: tag > 0 && data.tags[tag] });
    });
    const style = (tag) => `background:color-mix(in srgb,${tag.color} 25%,transparent);border-bottom:2px solid ${tag.color}`;
    const entity = (words, tag) => element("span", { class: "entity", style: style(tag) }, words, " ", element("b", {}, tag.name));
    return found.flatMap(({ words, tag }) => [tag ? entity(words, tag) : text(words), " "]);
  };

  const find = (at) => frame.querySelector(`[data-at="${at}"]`);
  // The squares are one stop for the Tab key, and the arrows move among them.
  const rove = (at) => {
    if (!at.startsWith("fold")) focus = at;
    if (!find(focus)) focus = "0 0";
    for (const stop of frame.querySelectorAll("tbody [data-at]")) stop.tabIndex = stop.dataset.at === focus ? 0 : -1;
  };
  const show = (at) => {
    const shown = visible(data.columns), { scrollLeft, scrollTop } = frame;
    const rows = data.tokens.map((_, t) => element("tr", {}, word(t), shown.map((column, j) => square(t, column, j))));
    frame.replaceChildren(element("table", {}, header(), element("tbody", {}, rows)));
    frame.scrollTo(scrollLeft, scrollTop);
    reading.replaceChildren(...spans());
    const said = data.tokens.flatMap((token, t) => (rules[t].size ? [`${token} ${described(t)}`] : []));
    const probability = Math.exp(belief.logZ - free.logZ).toPrecision(2);
    status.textContent = said.length ? text(`Given that ${said.join(", ")}. The model gave that a probability of ${probability}.`) : "";
    clear.hidden = !said.length;
    rove(at ?? focus);
    if (at) (find(at) ?? find(focus)).focus();
  };
  frame.onkeydown = (event) => {
    const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    if (!step || event.altKey || !event.target.closest("tbody")) return;
    event.preventDefault();
    const at = event.target.dataset.at.split(" ").map((x, i) => Number(x) + step[i]).join(" ");
    if (!find(at)) return;
    rove(at);
    find(at).focus();
  };
  show();
};
