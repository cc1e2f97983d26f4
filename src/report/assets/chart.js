// A log over time: how likely each state is, the likeliest run, the readings, the gaps and the suspects.
// A column is one look or, in a very long log, a few in a row.
{
  const { sizes, leads, spans, usual, gaps, times, bands, thousandths, run, readings, marked, suspects } = dataOf("chances");
  const colors = Object.fromEntries(["alive", "fresh", "alarm", "ink", "faint", "rule", "panel"].map((name) => [name, colorOf(name)]));
  const columns = leads.length;
  const gapBefore = new Map(gaps);

  // Each column's first look, its place on the axis, and its edges. Neighbours meet halfway, unless a gap parts them.
  const [firsts, places, lefts, rights] = [[0], [], [], []];
  for (let column = 0, end = usual / 2; column < columns; column++) {
    const start = end + leads[column];
    const isApart = column === 0 || gapBefore.has(column);
    lefts.push(isApart ? start - usual / 2 : (end + start) / 2);
    if (!isApart) rights[column - 1] = lefts[column];
    end = start + (spans[column] ?? 0);
    places.push(start);
    rights.push(end + usual / 2);
    firsts.push(firsts[column] + (sizes[column] ?? 1));
  }
  const columnOf = (look) => firstIndex(columns, (column) => firsts[column + 1] > look);
  const columnAt = (place) => Math.min(columns - 1, firstIndex(columns, (column) => rights[column] > place));

  // The lanes, from the top: the suspects' marks, the states, and each reading.
  const MARKS = 18;
  const bandHeight = clamp(Math.floor(520 / bands.length), 2, 30);
  let height = MARKS + bands.length * bandHeight;
  const label = (text, top, className = "") => addElement(byId("lanes"), "div", { textContent: text, title: text, className }, { top: `${top}px` });
  // States of one variable have its name once, above them.
  const variable = bands[0].match(/^[^= ]+=/)?.[0];
  const isShared = variable && bands.every((band) => band.startsWith(variable) && !band.includes(" "));
  const bandNames = bands.map((band) => (isShared ? band.slice(variable.length) : band));
  if (isShared) label(variable.slice(0, -1), MARKS - 10, "heading");
  for (let band = 0; band < bands.length; band += Math.ceil(16 / bandHeight)) label(bandNames[band], MARKS + (band + 0.5) * bandHeight);
  for (const reading of readings) {
    const hasRows = reading.words.length > 0 && reading.words.length <= 8;
    Object.assign(reading, { hasRows, top: height + 28, height: hasRows ? 18 * reading.words.length : 84 });
    label(reading.name, reading.top - 10, "heading");
    if (hasRows) reading.words.forEach((word, row) => label(word, reading.top + 18 * (row + 0.5)));
    else reading.limits = [label("", reading.top + reading.height - 8), label("", reading.top + 8)];
    height = reading.top + reading.height;
  }
  byId("heat").style.height = `${height}px`;
  byId("lanes").style.width = `${8 * Math.max(6, ...[...byId("lanes").children].map((it) => it.textContent.length)) + 10}px`;

  let chosen = null;
  const valueIn = (reading, value) => reading.words[value] ?? String(value);

  // The columns in view, grouped so that each group is at least a pixel wide.
  function slots(x) {
    const found = [];
    for (let column = columnAt(view.from); column < columns && lefts[column] < view.from + view.span; column++) {
      const last = found.at(-1);
      if (last && x(lefts[column]) < last.left + 1) Object.assign(last, { end: column + 1, right: x(rights[column]) });
      else found.push({ first: column, end: column + 1, left: x(lefts[column]), right: x(rights[column]) });
    }
    return found;
  }

  function drawStates(pen, { first, end, left, right }) {
    const [from, to] = [Math.floor(left), Math.max(Math.floor(left) + 1, Math.floor(right))];
    pen.fillStyle = colors.alive;
    for (let band = 0; band < bands.length && thousandths.length; band++) {
      let sum = 0;
      for (let column = first; column < end; column++) sum += thousandths[column * bands.length + band];
      pen.globalAlpha = Math.sqrt(sum / (end - first) / 1000);
      if (sum) pen.fillRect(from, MARKS + band * bandHeight, to - from, bandHeight - (bandHeight > 8));
    }
    Object.assign(pen, { globalAlpha: 1, fillStyle: colors.fresh });
    // Every state that the run visits here is drawn, so that a short stay cannot vanish.
    const thickness = Math.min(4, bandHeight);
    for (const band of new Set(run.slice(first, end))) pen.fillRect(from, MARKS + (band + 0.5) * bandHeight - thickness / 2, to - from, thickness);
  }

  function drawReading(pen, reading, visible, x) {
    const { lows, highs, top, height, hasRows } = reading;
    const valuesIn = ({ first, end }) => [...lows.slice(first, end), ...highs.slice(first, end)].filter((it) => it !== null);
    const values = visible.map(valuesIn);
    const [least, most] = [[Math.min, Infinity], [Math.max, -Infinity]].map(([pick, none]) => values.flat().reduce((a, b) => pick(a, b), none));
    const y = (value) => top + (hasRows ? 18 * (value + 0.5) : least === most ? height / 2 : 8 + ((most - value) / (most - least)) * (height - 16));
    const rounded = (value) => reading.words[value] ?? (Number.isFinite(value) ? String(Number(value.toPrecision(5))) : "");
    reading.limits?.forEach((limit, at) => (limit.textContent = rounded([least, most][at])));
    pen.fillStyle = colors.ink;
    visible.forEach((slot, index) => {
      const size = clamp(slot.right - slot.left, 2, 5);
      for (const row of new Set(values[index].map((value) => Math.round(y(value))))) pen.fillRect(x(places[slot.first]) - size / 2, row - size / 2, size, size);
    });
  }

  function drawGaps(pen, x) {
    for (const [column, words] of gaps) {
      const [left, right] = [Math.max(0, x(rights[column - 1])), Math.min(view.width, x(lefts[column]))];
      if (right <= left) continue;
      pen.save();
      pen.beginPath();
      pen.rect(left, MARKS, Math.max(1, right - left), height);
      pen.clip();
      pen.clearRect(left, MARKS, right - left, height);
      pen.beginPath();
      for (let at = left - height; at < right; at += 8) pen.moveTo(at, height), pen.lineTo(at + height, 0);
      Object.assign(pen, { strokeStyle: colors.rule, lineWidth: 1 }).stroke();
      pen.restore();
      pen.fillStyle = colors.faint;
      const text = [`no rows for ${words}`, words].find((it) => pen.measureText(it).width < right - left + 30);
      if (text) pen.fillText(text, (left + right) / 2, MARKS / 2);
    }
  }

  // Each tick stands at a look and has that look's own time, so it is true for any format and time zone.
  function drawAxis(x) {
    const partsOf = (column) => (times[column] ?? `look ${firsts[column] + 1}`).match(/^(?:(\S{6,})[ T](?=\d\d?[:.]))?(.*)$/s).slice(1);
    const room = 7.2 * Math.max(...partsOf(columns - 1).map((part) => part?.length ?? 0)) + 12;
    const roundness = (column) => partsOf(column)[1].replace(/(Z|[+-]\d\d:\d\d)$|\D/g, "").match(/5?0*$/)[0].replaceAll("0", "00").length;
    const at = (pixel) => firstIndex(columns, (column) => x(places[column]) >= pixel);
    byId("times").replaceChildren();
    for (let column = at(0), day; column < columns && x(places[column]) < view.width; ) {
      const start = x(places[column]);
      const end = day === undefined ? column : at(Math.min(start + room / 2, view.width - room));
      for (let other = column + 1; other < end; other++) if (roundness(other) > roundness(column)) column = other;
      const [[date = "", time], left] = [partsOf(column), x(places[column])];
      const fits = left + room - 12 <= view.width;
      // Only the look after a long gap is worth a label that points backward.
      if (!fits && left - (byId("times").lastChild?.offsetLeft ?? -Infinity) < 2 * room) break;
      addElement(byId("times"), "span", { textContent: `${time}\n${date === day ? "" : date}`, className: fits ? "" : "last" }, fits ? { left: `${left}px` } : { right: `${view.width - left}px` });
      [column, day] = [at(left + room), date];
    }
  }

  function draw() {
    const [pen, x] = [penFor(byId("heat")), view.scale()];
    const visible = slots(x);
    pen.fillStyle = colors.panel;
    for (const lane of [{ top: MARKS, height: bands.length * bandHeight }, ...readings]) pen.fillRect(0, lane.top, view.width, lane.height);
    drawGaps(pen, x);
    visible.forEach((slot) => drawStates(pen, slot));
    readings.forEach((reading) => drawReading(pen, reading, visible, x));
    pen.fillStyle = colors.alarm;
    for (const pixel of new Set(marked.map((look) => Math.round(x(places[columnOf(look)]))))) pen.fill(new Path2D(`M${pixel - 5} 6h10l-5 10z`));
    pen.fillStyle = colors.ink;
    if (chosen !== null) pen.fillRect(x(places[chosen]) - 0.75, MARKS, 1.5, height);
    drawAxis(x);
  }

  function tell(column) {
    const [first, last] = [firsts[column] + 1, firsts[column + 1]];
    const percent = (band) => thousandths[column * bands.length + band] / 10;
    const likely = [...bands.keys()].filter((band) => percent(band) > 0).sort((a, b) => percent(b) - percent(a));
    const states = likely.slice(0, 3).map((band) => `${bands[band]} ${percent(band)}%`).join(", ") || bands[run[column]] || "no state stands out";
    const read = readings.filter((it) => it.lows[column] !== null).map((it) => {
      const ends = new Set([it.lows[column], it.highs[column] ?? it.lows[column]]);
      return `${it.name}=${[...ends].map((value) => valueIn(it, value)).join(" to ")}`;
    });
    const subject = (first === last ? `look ${first}` : `looks ${first}-${last}`) + (times[column] ? ` ${first === last ? "at" : "from"} ${times[column]}` : "");
    byId("belief").textContent = `${subject}: ${states}${read.length ? `; read ${read.join(" ")}` : ""}`;
  }

  function choose(column) {
    tell((chosen = clamp(column, 0, columns - 1)));
    view.reveal(places[chosen]);
  }

  function point(event, picks) {
    if (!event) return void (chosen !== null && tell(chosen));
    const place = view.at(event.clientX);
    const column = columnAt(place);
    const isInGap = place < lefts[column] && gapBefore.has(column);
    if (picks) choose(isInGap && place - rights[column - 1] < lefts[column] - place ? column - 1 : column);
    else if (isInGap) byId("belief").textContent = `No rows for ${gapBefore.get(column)}, between looks ${firsts[column]} and ${firsts[column] + 1}.`;
    else tell(column);
  }

  byId("timeline").onkeydown = (event) => {
    const leap = Math.ceil((columnAt(view.from + view.span) - columnAt(view.from) + 1) / 10);
    const stride = event.shiftKey ? leap : 1;
    const by = { ArrowLeft: -stride, ArrowRight: stride, Home: -columns, End: columns }[event.key];
    if (!by) return;
    event.preventDefault();
    choose((chosen ?? columnAt(view.from) - Math.sign(by)) + by);
  };

  const view = new Viewport(byId("chances"), {
    length: rights.at(-1),
    // A mark at the first or the last look needs room.
    inset: 6,
    leastSpan: () => 10 * usual,
    plot: () => byId("heat"),
    // Without a chosen look, the middle of the view may lie in a gap.
    focus: () => places[chosen ?? (columnAt(view.from) + columnAt(view.from + view.span)) >> 1],
    draw,
    point,
  });

  for (const [look, words] of suspects) {
    addElement(byId("suspects"), "button", { textContent: words }).onclick = () => {
      choose(columnOf(look));
      view.centre(places[chosen], Math.min(view.span, 60 * usual * (sizes[chosen] ?? 1)));
      byId("timeline").scrollIntoView({ block: "nearest" });
    };
  }
  for (const [id, items] of [["run-key", run], ["suspect-key", marked], ["gap-key", gaps]]) byId(id).hidden = !items.length;
  view.show(0, Infinity);
}
