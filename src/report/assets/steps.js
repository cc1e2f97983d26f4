// A puzzle's explanation, one step at a time on its picture.
{
  const { pictures, steps, solution, summary, names, variables } = dataOf("puzzle");
  const last = steps.length + (solution ? 1 : 0);
  const labelsOf = (variable) => names[variables[variable]] ?? [];
  const variablesIn = (pairs = []) => pairs.filter((_, at) => at % 2 === 0);

  // For each variable and state, the number of the step that removes it.
  const goneAt = variables.map((_, variable) => labelsOf(variable).map(() => Infinity));
  steps.forEach(({ removes }, index) => {
    for (let at = 0; at < removes.length; at += 2) goneAt[removes[at]][removes[at + 1]] = index + 1;
  });

  const layers = [...byId("pictures").querySelectorAll(".drawing")].map((drawing, index) => ({
    ...pictures[index],
    canvas: drawing.querySelector("canvas[data-replayed]"),
    conditional: [...drawing.querySelectorAll("[data-when]")].map((shape) => [shape, JSON.parse(shape.dataset.when || "null")]),
    marks: addShape(drawing.querySelector("svg"), "g", {}),
  }));
  // The reader sees a given from the start, so the step that first uses it changes nothing there.
  const givens = new Set(pictures.flatMap((picture) => picture.givens));

  function pencil(parent, [variable, x, y, width, height], position) {
    const labels = labelsOf(variable);
    const across = Math.ceil(Math.sqrt(labels.length));
    const size = Math.min(height / across, width / across / (0.6 * Math.max(...labels.map((label) => label.length))), 0.3);
    goneAt[variable].forEach((gone, state) => {
      if (gone < position || labels.length > 25) return;
      const [left, top] = [x + (((state % across) + 0.5) * width) / across, y + ((Math.floor(state / across) + 0.5) * height) / across];
      const transform = `translate(${left} ${top}) scale(${size / 16})`;
      addShape(parent, "text", { transform, y: 5.6, class: gone === position ? "pencil struck" : "pencil" }, labels[state]);
    });
  }

  // The part that each variable, constraint and clue has in a step.
  function rolesIn(step) {
    const roles = new Map();
    for (const used of [...(step?.reads ?? []), ...(step?.uses ?? [])]) roles.set(used, "uses");
    for (const known of variablesIn(step?.given)) roles.set(known, "given");
    for (const changed of variablesIn(step?.removes)) roles.set(changed, givens.has(changed) ? "uses" : "removes");
    return roles;
  }

  function showPictures(position) {
    const [roles, isSolution] = [rolesIn(steps[position - 1]), position > steps.length];
    const left = (variable) => (isSolution ? [solution[variable]] : (goneAt[variable]?.flatMap((gone, state) => (gone > position ? [state] : [])) ?? []));
    for (const { canvas, conditional, marks, spots } of layers) {
      for (const [shape, when] of conditional) {
        const states = when && position > 0 ? left(when[0]) : [];
        const isSeen = when ? states.length > 0 && states.every((state) => when[1].includes(state)) : isSolution;
        shape.style.display = isSeen ? "" : "none";
      }
      const filled = canvas && replayCells(canvas, left);
      marks.replaceChildren();
      const cells = canvas ? [...roles.keys()].filter((it) => it < canvas.width * canvas.height) : [];
      for (const spot of [...cells.map((cell) => [cell, cell % canvas.width, Math.floor(cell / canvas.width), 1, 1]), ...spots]) {
        const [occupant, x, y, width, height, hasMarks] = spot;
        if (roles.has(occupant)) addShape(marks, "rect", { x, y, width, height, class: roles.get(occupant) + (filled?.has(occupant) ? " filled" : "") });
        if (hasMarks && !isSolution && left(occupant).length !== 1 && left(occupant).length < labelsOf(occupant).length) pencil(marks, spot, position);
      }
    }
  }

  function showSentence(position) {
    const step = steps[position - 1];
    const end = position === steps.length ? `\n${summary}` : "";
    const [heading, text] = position > steps.length ? ["A solution.", summary] : step ? [`Step ${position} of ${steps.length}.`, step.text + end] : ["The blank puzzle.", ""];
    byId("sentence").replaceChildren();
    for (const line of text.split("\n")) {
      const depth = line.length - line.trimStart().length;
      addSentence(addElement(byId("sentence"), "div", {}, { marginLeft: `${depth}ch` }), line.trimStart());
    }
    byId("sentence").firstChild.prepend(Object.assign(document.createElement("b"), { textContent: heading }), " ");
    byId("sentence").scrollTop = 0;
  }

  // Scrolls to what the step changes, which may lie beyond the screen or under the sentence.
  function revealChange() {
    const mark = byId("pictures").querySelector("rect.removes") ?? byId("pictures").querySelector("rect.uses");
    if (!mark) return;
    const frame = mark.closest(".frame");
    const [box, around, dock] = [mark, frame, byId("dock")].map((it) => it.getBoundingClientRect());
    if (box.left < around.left || box.right > around.right) frame.scrollLeft += box.left - around.left - around.width / 2;
    const floor = dock.left < around.right ? Math.min(dock.top, innerHeight) : innerHeight;
    if (box.top < 0 || box.bottom > floor) scrollBy(0, box.top - floor / 2);
  }

  function showStep(wanted) {
    const position = (byId("step").value = clamp(wanted, 0, last));
    showPictures(position);
    showSentence(position);
    for (const id of ["blank", "back"]) setIdle(byId(id), position === 0);
    for (const id of ["onward", "end"]) setIdle(byId(id), position === last);
  }

  const step = (by) => (showStep(Number(byId("step").value) + by), revealChange());
  byId("step").max = last;
  byId("step").oninput = () => showStep(Number(byId("step").value));
  byId("step").onchange = revealChange;
  byId("blank").onclick = () => showStep(0);
  byId("back").onclick = () => step(-1);
  byId("onward").onclick = () => step(1);
  byId("end").onclick = () => showStep(last);
  byId("end").textContent = solution ? "Solution" : "End";
  steppers.push({ section: byId("puzzle"), step });
  showStep(0);
}
