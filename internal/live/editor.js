import { element, fill, targetIn } from "./common.js";
import { connect, said } from "./connection.js";
import { explore } from "./tree.js";

/**
 * Lets the tags in a table be dragged onto one another, or onto its header for the top level.
 * @param {HTMLElement} table
 * @param {() => Row[]} rows
 * @param {(move: Move) => void} dropped
 */
const allowDragging = (table, rows, dropped) => {
  table.onpointerdown = (down) => {
    const source = down.button === 0 && targetIn(down, "[data-row] .tree")?.parentElement;
    const frame = table.querySelector(".frame");
    if (!source || !frame) return;
    const row = rows()[Number(source.dataset.row)];
    /** @type {Element | null | undefined} */
    let target;
    down.preventDefault();
    table.setPointerCapture(down.pointerId);
    source.classList.add("dragged");
    table.onpointermove = ({ clientX, clientY }) => {
      const { top, bottom } = frame.getBoundingClientRect();
      const edge = 30; // pixels, within which a long table scrolls
      frame.scrollTop += Math.max(0, clientY - bottom + edge) - Math.max(0, top + edge - clientY);
      target?.classList.remove("target");
      target = document.elementFromPoint(clientX, clientY)?.closest("[data-row], thead tr");
      if (!table.contains(target ?? null) || target === source) target = null;
      target?.classList.add("target");
    };
    table.onpointerup = ({ shiftKey }) => {
      const to = target?.hasAttribute("data-row") ? rows()[Number(target.getAttribute("data-row"))].name : "";
      if (target && to !== row.parent) dropped({ tag: row.name, from: shiftKey && to ? "" : row.parent, to });
    };
    table.onlostpointercapture = () => {
      table.onpointermove = table.onpointerup = null;
      source.classList.remove("dragged");
      target?.classList.remove("target");
    };
  };
};

/** @type {(lines: string[]) => HTMLElement} */
const commandLines = (lines) => element("pre", {}, ...lines.map((line) => element("div", {}, line)));

/** @type {(name: string, click: () => void) => HTMLElement} */
const control = (name, click) => element("button", { class: "control", click }, name);

/**
 * Turns a hierarchy's live picture into one that can be edited. Go holds the edits, so a reload keeps them.
 * @param {HTMLElement} root
 * @param {(request: EditorRequest) => Promise<EditorReply>} ask
 * @param {HTMLElement} alert
 */
const edit = async (root, ask, alert) => {
  let state = await ask({ do: "show" });
  let poll = 0;
  const table = element("div", { class: "editable" });
  const update = explore(table, state.explorer);
  const changes = element("div", {});
  const result = element("div", { class: "result", role: "status" });
  const [tagMenu, parentMenu, modelMenu, corpusMenu] = [0, 1, 2, 3].map(() => element("select", { class: "control" }));
  const name = element("input", { class: "control", "aria-label": "The name to keep it under", size: 12 });
  const declared = () => state.explorer.rows.filter((row) => !row.added);
  const parents = () => ["", ...new Set(declared().map((row) => row.name))];

  /** @param {EditorRequest} request */
  const send = async (request) => {
    try {
      const before = state;
      state = await ask(request);
      fill(alert);
      if (JSON.stringify([before.explorer, before.moves]) !== JSON.stringify([state.explorer, state.moves]) || state.kept) showEdits();
      showResult();
    } catch (error) {
      fill(alert, said(error));
    }
  };
  /** @param {boolean} also whether the tag keeps the parent that it has */
  const moveByMenus = (also) => {
    const row = declared()[tagMenu.selectedIndex];
    send({ do: "move", move: { tag: row.name, from: also ? "" : row.parent, to: parents()[parentMenu.selectedIndex] } });
  };
  const corpora = () => ["", ...state.explorer.tagSets.filter((set) => set.isCorpus).map((set) => set.name)];
  const whatif = element(
    "div",
    {},
    element("label", {}, "Model", modelMenu),
    element("label", {}, "scored on", corpusMenu),
    control("Try it", () => send({ do: "whatif", model: modelMenu.value, on: corpusMenu.value })),
  );
  const noModel = element("div", { class: "note" }, "Train a model with this hierarchy to see what a change does to its scores.");
  const keeping = element(
    "div",
    {},
    control("Undo", () => send({ do: "undo" })),
    control("Discard", () => send({ do: "discard" })),
    control("Keep as", () => send({ do: "keep", name: name.value.trim() })),
    name,
  );
  const showEdits = () => {
    const twice = (/** @type {Row} */ row) => declared().filter((other) => other.name === row.name).length > 1;
    tagMenu.replaceChildren(...declared().map((row) => element("option", {}, row.name, twice(row) && ` (under ${row.parent})`)));
    parentMenu.replaceChildren(...parents().map((parent) => element("option", {}, parent || "no tag")));
    modelMenu.replaceChildren(...state.models.map((model) => element("option", { selected: model === modelMenu.value }, model)));
    const on = corpusMenu.value;
    corpusMenu.replaceChildren(
      ...corpora().map((value) => element("option", { value, selected: value === on }, value || "its own corpora")),
    );
    name.value ||= state.name;
    update(state.explorer, state.changed);
    const edited = state.moves.length > 0;
    const title = element("b", {}, edited ? "These changes are not stored yet" : state.kept);
    const list = element("ul", {}, ...state.changes.map((change) => element("li", {}, change)));
    const same = edited && element("div", { class: "note" }, "These commands store the same:");
    fill(changes, title, edited && list, same, state.commands.length > 0 && commandLines(state.commands));
    keeping.hidden = !edited;
    whatif.hidden = !edited || !state.models.length;
    noModel.hidden = !edited || state.models.length > 0;
  };
  const showResult = () => {
    const { commands, working, html, error } = state.whatif ?? {};
    const answer = element("div", {});
    answer.innerHTML = html ?? ""; // from package page, which escapes all text
    const stop = control("Stop", () => send({ do: "stop" }));
    fill(result, commands && commandLines(commands), working && [`${working}…`, stop], error && said(error), answer);
    clearTimeout(poll);
    if (working) poll = setTimeout(() => send({ do: "show" }), 700);
  };

  const hint = "Drag a tag onto another to move it there, or onto the header to give it no parent. With Shift it keeps its parent too.";
  const menus = element(
    "div",
    {},
    element("label", {}, "Put", tagMenu),
    element("label", {}, "under", parentMenu),
    control("Move", () => moveByMenus(false)),
    control("Add parent", () => moveByMenus(true)),
  );
  allowDragging(
    table,
    () => state.explorer.rows,
    (move) => send({ do: "move", move }),
  );
  const side = element("div", { class: "side" }, element("div", { class: "note" }, hint), menus, alert, changes, keeping);
  side.append(whatif, noModel, result);
  fill(root, element("div", { class: "beside" }, table, side));
  showEdits();
  showResult();
};

/**
 * This widget has no view. A saved notebook would show an error in place of one, where the picture still works with no kernel.
 * @type {Widget}
 */
export const widget = {
  initialize({ model }) {
    const alert = element("div", { class: "notice", role: "alert" });
    /** @type {(request: EditorRequest) => Promise<EditorReply>} */
    const ask = connect(model, (message) => fill(alert, message));
    const takeOver = () => {
      for (const root of document.querySelectorAll(`[data-editor="${model.get("picture")}"]`)) {
        root.removeAttribute("data-editor");
        if (root instanceof HTMLElement) edit(root, ask, alert).catch((error) => root.append(said(error)));
      }
    };
    // The picture may be drawn before this or after it, and JupyterLab attaches only the cells that are in view.
    const watch = setInterval(takeOver, 300);
    return () => clearInterval(watch);
  },
};
