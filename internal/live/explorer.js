const draw = (root, { rows, tagSets }, still) => {
  const corpora = tagSets.filter((set) => set.isCorpus), fineTags = new Set(rows.flatMap((row) => row.fine));
  const options = (list) => list.map((one) => element("option", {}, one.name));
  const setMenu = element("select", { class: "control" }, options(tagSets)), labelMenu = element("select", { class: "control" });
  const status = element("div", { role: "status" }), frame = element("div", { class: "frame" });
  const counts = corpora.length ? " A corpus's column counts its entities, at the tag that its label stands for." : "";
  root.append(
    ...still.querySelectorAll("img"),
    element("div", {}, element("label", {}, "Tag-set", setMenu), element("label", {}, "Gold label", labelMenu)),
    status, frame, element("div", { class: "note" }, "The leaves are the fine tags, and * marks those that the closure adds." + counts),
  );

  const count = (corpus, row) => {
    const named = (label) => (label.name === row.name ? "" : label.name + " ") + label.count.toLocaleString("en");
    return corpus.labels.slice(0, -1).filter((label) => label.tag === row.name).map(named).join(", ");
  };
  const show = () => {
    const set = tagSets[setMenu.selectedIndex], label = set.labels[labelMenu.selectedIndex];
    const line = (row) => {
      const allowed = row.fine.filter((tag) => label.fine.includes(tag)).length, isFine = fineTags.has(row.name);
      const gold = isFine ? set.labels.findIndex((other) => other.fine.includes(row.name)) : -1;
      const choose = () => {
        labelMenu.selectedIndex = gold;
        show();
      };
      return element("tr", { "data-allowed": isFine && allowed > 0 && row.name },
        element("th", { class: "first tree", scope: "row", style: `padding-left:${6 + 16 * row.depth}px` },
          row.added ? element("span", { class: "faint" }, row.name + " *") : tagName(row)),
        isFine ? element("td", { class: allowed ? "allowed" : "faint" }, allowed ? "✓" : "✕")
          : element("td", { class: "faint" }, `${allowed} of ${row.fine.length}`),
        element("td", {}, gold < 0 ? "" : element("button", { tabindex: -1, click: choose }, set.labels[gold].name)),
        corpora.map((corpus) => element("td", { class: corpus === set && "chosen" }, count(corpus, row))));
    };
    const titles = ["allowed", "its label", ...corpora.map((corpus) => corpus.name)].map((title) => element("th", {}, title));
    const header = element("thead", {}, element("tr", {}, element("th", { class: "first tree" }, "tag"), titles));
    frame.replaceChildren(element("table", {}, header, element("tbody", {}, rows.map(line))));
    status.textContent = text(`Where ${set.name} has the label ${label.name}, the loss allows ${label.fine.length} of the ${fineTags.size} fine tags.`);
  };
  setMenu.onchange = () => {
    labelMenu.replaceChildren(...options(tagSets[setMenu.selectedIndex].labels));
    labelMenu.selectedIndex = labelMenu.length - 1;
    show();
  };
  labelMenu.onchange = show;
  setMenu.onchange();
};
