// The passes: what each one leaves at each step, as a list and as a strip of all states.
{
  const { rows, names, passes, shares, isOrdered } = dataOf("pruning");
  const [ROWS_IN_A_PAGE, MOST_LISTED] = [100, 12];
  // In pixels: the least width of a mark, how far a finger may miss one, and the width of a state at full zoom.
  const [THINNEST, REACH, WIDEST] = [3, 12, 56];
  const namesOf = (step) => names[rows[step][1]];
  const columns = names.reduce((widest, list) => Math.max(widest, list.length), 1);
  const colors = Object.fromEntries(["alive", "fresh", "gone", "ink", "faint"].map((name) => [name, colorOf(name)]));

  // For each step and state, the number of the pass that removes it.
  const NEVER = 2 ** 32 - 1;
  const removedBy = rows.map((_, step) => new Uint32Array(namesOf(step).length).fill(NEVER));
  passes.forEach(([, ...removals], index) => {
    for (const [step, ...lengths] of removals) {
      for (let i = 0, at = 0; i < lengths.length && step < rows.length; i += 2) {
        at += lengths[i];
        removedBy[step].fill(index + 1, at, (at += lengths[i + 1]));
      }
    }
  });

  let [pass, firstRow, chosen, player] = [passes.length, -1, null, null];
  const leftAt = (step) => [...removedBy[step].keys()].filter((state) => removedBy[step][state] > pass);

  // The stretches of states whose pass meets a test, each as its first state and the one after its last.
  function stretches(step, meets) {
    const found = [];
    removedBy[step].forEach((by, state) => {
      if (!meets(by)) return;
      if (found.at(-1)?.[1] === state) found.at(-1)[1]++;
      else found.push([state, state + 1]);
    });
    return found;
  }

  function leftInWords(step) {
    const [labels, left] = [namesOf(step), leftAt(step)];
    if (!labels.length) return "too many values to list";
    if (left.length === labels.length && left.length > MOST_LISTED) return `all ${left.length}`;
    const parts = isOrdered ? stretches(step, (by) => by > pass) : left.map((state) => [state, state + 1]);
    const listed = parts.slice(0, MOST_LISTED);
    const words = listed.map(([from, end]) => (end - from > 2 ? `${labels[from]} to ${labels[end - 1]}` : labels.slice(from, end).join(", ")));
    const more = listed.reduce((more, [from, end]) => more - (end - from), left.length);
    return `${left.length > 2 ? `${left.length} left: ` : ""}${words.join(", ") || "nothing"}${more ? `, and ${more} more` : ""}`;
  }

  // Possible states are drawn last, and never thinner than can be seen.
  function drawStrip(canvas, step, x) {
    const [pen, width, height] = [penFor(canvas), canvas.clientWidth, canvas.clientHeight];
    const fill = ([from, end]) => {
      if (x(end) <= 0 || x(from) >= width) return;
      const thickness = Math.max(THINNEST, x(end) - x(from));
      pen.fillRect(thickness > THINNEST ? x(from) : clamp((x(from) + x(end) - thickness) / 2, 0, width - thickness), 0, thickness, height);
    };
    for (const [color, meets] of [["gone", () => true], ["fresh", (by) => by === pass], ["alive", (by) => by > pass]]) {
      pen.fillStyle = colors[color];
      stretches(step, meets).forEach(fill);
    }
    const [labels, cell] = [namesOf(step), x(1) - x(0)];
    for (let state = Math.floor(view.from); cell >= 8 && state < labels.length && x(state) < width; state++) {
      pen.clearRect(x(state + 1) - 1, 0, 1, height);
      pen.fillStyle = removedBy[step][state] > pass ? "white" : removedBy[step][state] === pass ? colors.ink : colors.faint;
      if (pen.measureText(labels[state]).width < cell - 4) pen.fillText(labels[state], x(state + 0.5), height / 2 + 1);
    }
    if (chosen?.step !== step) return;
    const thickness = Math.max(THINNEST + 4, cell - 2);
    Object.assign(pen, { strokeStyle: colors.ink, lineWidth: 2 }).strokeRect(x(chosen.state + 0.5) - thickness / 2, 1, thickness, height - 2);
  }

  // Only states that have an order, and the same names at each step, get an axis. Its strides suit a clock too.
  function drawAxis(x) {
    const labels = names.length === 1 && isOrdered ? names[0] : [];
    const room = 7.5 * labels.reduce((longest, label) => Math.max(longest, label.length), 0) + 14;
    const stride = [1, 2, 5, 10, 15, 30, 60, 120, 180, 240, 360, 720, 1440, 2880, 7200].find((it) => x(it) - x(0) >= room) ?? columns;
    byId("axis").replaceChildren();
    for (let state = Math.ceil(view.from / stride) * stride; state < labels.length && x(state) + room - 12 < view.width; state += stride) {
      addElement(byId("axis"), "span", { textContent: labels[state] }, { left: `${x(state)}px` });
    }
    byId("ruler").hidden = !labels.length;
  }

  function draw() {
    if (!byId("pruning").open) return;
    const x = view.scale();
    byId("map").querySelectorAll("canvas").forEach((canvas, row) => drawStrip(canvas, firstRow + row, x));
    drawAxis(x);
  }

  // Lists the page of rows that holds a step.
  function turnTo(step) {
    const first = step - (step % ROWS_IN_A_PAGE);
    const end = Math.min(rows.length, first + ROWS_IN_A_PAGE);
    if (first !== firstRow) {
      firstRow = first;
      byId("map").replaceChildren();
      for (const [name] of rows.slice(first, end)) {
        const row = addElement(byId("map"), "div", { className: "row" });
        addElement(row, "b", { textContent: name });
        addElement(row, "canvas");
        addElement(row, "span", { className: "left" });
      }
    }
    byId("map").querySelectorAll(".left").forEach((list, row) => (list.textContent = leftInWords(first + row)));
    byId("pages").hidden = rows.length <= ROWS_IN_A_PAGE;
    byId("shown").textContent = `Steps ${first + 1} to ${end} of ${rows.length}`;
    setIdle(byId("earlier"), first === 0);
    setIdle(byId("later"), end === rows.length);
  }

  function fate({ step, state }) {
    const [by, subject] = [removedBy[step][state], `${namesOf(step)[state]} at ${rows[step][0]}`];
    if (by !== NEVER) return `${subject}: removed by pass ${by}, ${passes[by - 1][0]}`;
    const share = shares[step]?.[removedBy[step].subarray(0, state).filter((by) => by === NEVER).length];
    return `${subject}: remains${share === undefined ? "" : `, in ${share ? share / 10 : "<0.1"}% of the solutions`}`;
  }

  // Where states are narrow, a pointer means the nearest one that is still possible, if one is within reach.
  function stateUnder(event) {
    const step = firstRow + [...byId("map").children].indexOf(event.target.closest(".row"));
    if (step < firstRow || !namesOf(step).length || !event.target.matches("canvas")) return null;
    const [place, perPixel] = [view.at(event.clientX), view.span / view.width];
    const distance = (state) => Math.abs(state + 0.5 - place);
    const near = 1 / perPixel < REACH ? leftAt(step).filter((state) => distance(state) < REACH * perPixel) : [];
    return { step, state: near.sort((a, b) => distance(a) - distance(b))[0] ?? clamp(Math.floor(place), 0, namesOf(step).length - 1) };
  }

  function choose(step, state) {
    step = clamp(step, 0, rows.length - 1);
    chosen = { step, state: clamp(state, 0, namesOf(step).length - 1) };
    if (namesOf(step).length) byId("pointed").textContent = fate(chosen);
    turnTo(step);
    view.reveal(chosen.state + 0.5);
    byId("map").children[step - firstRow].scrollIntoView({ block: "nearest" });
  }

  function point(event, picks) {
    const under = event && stateUnder(event);
    if (under && picks) choose(under.step, under.state);
    else if (under ?? chosen) byId("pointed").textContent = fate(under ?? chosen);
  }

  byId("map").onkeydown = (event) => {
    const start = (step) => ({ step, state: leftAt(step)[0] ?? 0 });
    const { step, state } = chosen ?? start(firstRow);
    const [before, after] = [leftAt(step).findLast((it) => it < state), leftAt(step).find((it) => it > state)];
    const row = (step) => (rows[step] ? Object.values(start(step)) : undefined);
    const target = {
      ArrowLeft: [step, event.shiftKey ? (before ?? state) : state - 1],
      ArrowRight: [step, event.shiftKey ? (after ?? state) : state + 1],
      ArrowUp: row(step - 1),
      ArrowDown: row(step + 1),
      Home: [step, 0],
      End: [step, columns],
    }[event.key];
    if (!target) return;
    event.preventDefault();
    choose(...(chosen ? target : [step, state]));
  };

  const longest = names.reduce((most, list) => list.reduce((most, name) => Math.max(most, name.length), most), 0);
  const view = new Viewport(byId("chart"), {
    length: columns,
    leastSpan: (width) => Math.max(1, width / Math.max(WIDEST, 7.5 * longest + 10)),
    plot: () => byId("map").querySelector("canvas") ?? byId("map"),
    focus: () => (chosen?.state ?? leftAt(firstRow)[0]) + 0.5,
    draw,
    point,
  });

  const replays = byId("replays").querySelectorAll("canvas[data-replayed]");
  function showPass(wanted, step = passes[wanted - 1]?.[1]?.[0]) {
    byId("pass").value = pass = clamp(wanted, 0, passes.length);
    byId("caption").replaceChildren();
    addSentence(byId("caption"), pass ? `Pass ${pass} of ${passes.length}. ${passes[pass - 1][0]}` : "Before any pass.");
    setIdle(byId("previous"), pass === 0);
    setIdle(byId("next"), pass === passes.length);
    replays.forEach((canvas) => replayCells(canvas, leftAt));
    if (replays.length) return;
    turnTo(step < rows.length ? step : firstRow);
    view.show(view.from, view.span);
  }

  function togglePlay() {
    byId("play").textContent = player ? "Play" : "Pause";
    if (player) return void (player = clearInterval(player));
    if (pass === passes.length) showPass(0);
    const stride = Math.ceil(passes.length / 200);
    const pause = Math.min(1200, (10000 * stride) / passes.length);
    player = setInterval(() => (pass < passes.length ? showPass(pass + stride) : togglePlay()), pause);
  }

  // Where the cells of a picture fill in, strips of their states add nothing.
  byId("chart").hidden = replays.length > 0;
  byId("pass").max = passes.length;
  byId("pass").oninput = () => showPass(Number(byId("pass").value));
  byId("previous").onclick = () => showPass(pass - 1);
  byId("next").onclick = () => showPass(pass + 1);
  byId("play").onclick = togglePlay;
  byId("earlier").onclick = () => showPass(pass, Math.max(0, firstRow - ROWS_IN_A_PAGE));
  byId("later").onclick = () => showPass(pass, firstRow + ROWS_IN_A_PAGE);
  byId("pruning").ontoggle = () => showPass(pass, firstRow);
  steppers.push({ section: byId("pruning"), step: (by) => showPass(pass + by) });
  showPass(pass, 0);
}
