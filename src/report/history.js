if (chances) {
  const { looks, perColumn, bands, shades, cells, run, times, suspects } = chances;
  const [canvas, columnCount] = [byId("heat"), Math.ceil(looks / perColumn)];
  const bandHeight = Math.max(2, Math.min(32, Math.floor(420 / bands.length)));
  const MARKS = 14;
  const chance = (column, band) => (cells.charCodeAt(column * bands.length + band) - 40) / shades;
  const columnOf = (look) => Math.floor(look / perColumn);
  const when = (column) => times[column] ?? `look ${column * perColumn + 1}`;
  let [from, span] = [0, columnCount];

  function draw() {
    const [width, ratio] = [Math.max(1, canvas.clientWidth), devicePixelRatio];
    const height = MARKS + bands.length * bandHeight;
    canvas.style.height = `${height}px`;
    Object.assign(canvas, { width: width * ratio, height: height * ratio });
    const pen = canvas.getContext("2d");
    pen.scale(ratio, ratio);
    const slots = Math.min(span, width);
    const firstOf = (slot) => from + Math.floor((slot * span) / slots);
    const heat = document.createElement("canvas");
    paint(heat, slots, bands.length, (pixel) => {
      const [slot, band] = [pixel % slots, Math.floor(pixel / slots)];
      let sum = 0;
      for (let column = firstOf(slot); column < firstOf(slot + 1); column++) sum += chance(column, band);
      const depth = Math.sqrt(sum / (firstOf(slot + 1) - firstOf(slot)));
      const mix = (pale, deep) => Math.round(pale + (deep - pale) * depth);
      return (mix(0xf3, 0x1f) << 16) | (mix(0xf5, 0x5f) << 8) | mix(0xf8, 0xbf);
    });
    pen.imageSmoothingEnabled = false;
    pen.drawImage(heat, 0, MARKS, width, height - MARKS);

    // Where a pixel holds many looks, the run is drawn in the band that it is in most.
    pen.fillStyle = "#f08c2e";
    for (let slot = 0; run && slot < slots; slot++) {
      const stays = bands.map(() => 0);
      for (let column = firstOf(slot); column < firstOf(slot + 1); column++) if (run[column] !== null) stays[run[column]]++;
      const [most, thickness] = [Math.max(...stays), Math.min(4, bandHeight)];
      const y = MARKS + (stays.indexOf(most) + 0.5) * bandHeight - thickness / 2;
      if (most) pen.fillRect((slot * width) / slots, y, Math.ceil(width / slots), thickness);
    }
    pen.fillStyle = "#b3362b";
    for (const [look] of suspects) {
      const x = ((columnOf(look) + 0.5 - from) * width) / span;
      pen.fill(new Path2D(`M${x - 5} 2h10l-5 10z`));
    }
    byId("span").replaceChildren();
    for (const column of new Set([from, from + span - 1])) addText(byId("span"), "span", when(column));
    Object.assign(byId("pan"), { max: columnCount - span, value: from, disabled: span === columnCount });
  }

  function view(centre, wanted) {
    span = Math.min(columnCount, Math.max(20, Math.round(wanted)));
    from = Math.max(0, Math.min(columnCount - span, Math.round(centre - span / 2)));
    draw();
  }

  function tell(column) {
    const first = column * perColumn + 1;
    const which = perColumn > 1 ? `looks ${first}-${Math.min(looks, first + perColumn - 1)}` : `look ${first}`;
    const likely = [...bands.keys()].filter((band) => chance(column, band) > 0).sort((a, b) => chance(column, b) - chance(column, a));
    const shares = likely.slice(0, 3).map((band) => `${bands[band]} about ${Math.round(100 * chance(column, band))}%`);
    byId("belief").textContent = `${which}${times[column] ? ` at ${times[column]}` : ""}: ${shares.join(", ") || "no state stands out"}`;
  }

  const under = (event) => from + Math.max(0, Math.min(span - 1, Math.floor((event.offsetX / canvas.clientWidth) * span)));
  canvas.onpointermove = canvas.onpointerdown = (event) => tell(under(event));
  canvas.ondblclick = (event) => view(under(event), span / 4);
  byId("closer").onclick = () => view(from + span / 2, span / 4);
  byId("farther").onclick = () => view(from + span / 2, span * 4);
  byId("pan").oninput = () => view(Number(byId("pan").value) + span / 2, span);
  addEventListener("resize", draw);

  const every = Math.ceil(16 / bandHeight);
  const height = `${every * bandHeight}px`;
  for (let band = 0; band < bands.length; band += every) {
    addText(byId("bands"), "div", bands[band], { height, lineHeight: every > 1 ? 1 : height });
    byId("bands").lastChild.title = bands[band];
  }
  for (const [look, words] of suspects) {
    addText(byId("suspects"), "button", words);
    byId("suspects").lastChild.onclick = () => (view(columnOf(look), 100), tell(columnOf(look)));
  }
  byId("chances").hidden = false;
  draw();
}
