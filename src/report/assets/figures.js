// Figures: their cells, and their size on a narrow screen.
const PAPER = 0xffffff;

function addShape(parent, tag, attributes, text) {
  const shape = parent.appendChild(document.createElementNS(parent.namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  if (text !== undefined) shape.textContent = text;
  return shape;
}

// A figure's canvas has a pixel for each cell.
function paintCells(canvas, colorAt) {
  const image = new ImageData(canvas.width, canvas.height);
  const pixels = new DataView(image.data.buffer);
  for (let cell = 0; cell < canvas.width * canvas.height; cell++) pixels.setUint32(cell * 4, (colorAt(cell) << 8) | 255);
  canvas.getContext("2d").putImageData(image, 0, 0);
}

// Fills in a figure whose cells are variables. As on paper, an open cell is empty and a known blank has a dot.
// Returns the cells that have a colour.
function replayCells(canvas, statesOf) {
  const palette = JSON.parse(canvas.dataset.palette);
  const svg = canvas.nextElementSibling;
  const filled = new Set();
  let [dots, isFinished] = ["", true];
  paintCells(canvas, (cell) => {
    const states = statesOf(cell);
    const color = states.length === 1 ? (palette[states[0]] ?? PAPER) : PAPER;
    if (states.length !== 1) isFinished = false;
    else if (color === PAPER) dots += `M${(cell % canvas.width) + 0.5} ${Math.floor(cell / canvas.width) + 0.5}h0`;
    else filled.add(cell);
    return color;
  });
  (svg.querySelector(".dots") ?? addShape(svg, "path", { class: "dots" })).setAttribute("d", isFinished ? "" : dots);
  return filled;
}

for (const canvas of document.querySelectorAll("canvas[data-cells]")) {
  const [{ cells }, palette] = [canvas.dataset, JSON.parse(canvas.dataset.palette)];
  paintCells(canvas, (cell) => palette[cells.charCodeAt(cell) - 97] ?? PAPER);
}

// A figure whose text would be too small when it fits the screen gets a button, between its whole and a size that scrolls.
// One that makes sense without its text starts whole.
for (const figure of document.querySelectorAll("figure")) {
  const [frame, drawing] = [figure.querySelector(".frame"), figure.querySelector(".drawing")];
  const button = addElement(figure.querySelector("figcaption"), "button", { hidden: true });
  const legible = Number(drawing.dataset.legible);
  let wantsLarge;
  const fit = () => {
    const room = frame.clientWidth;
    const isCramped = room > 0 && room < 0.9 * legible;
    const isLarge = isCramped && (wantsLarge ?? (room < 0.7 * legible && !drawing.matches(".painted")));
    drawing.style.minWidth = isLarge ? `${legible}px` : "";
    Object.assign(button, { hidden: !isCramped, textContent: isLarge ? "Show whole" : "Enlarge" });
    button.onclick = () => ((wantsLarge = !isLarge), fit());
    frame.tabIndex = isLarge ? 0 : -1;
  };
  fit();
  watchWidth(frame, fit);
  frame.scrollLeft = drawing.dataset.focus * frame.scrollWidth - frame.clientWidth / 2;
}
