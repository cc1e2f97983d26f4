// What every section uses.
const byId = (id) => document.getElementById(id);
const dataOf = (id) => JSON.parse(byId(id).querySelector("script").textContent);
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const colorOf = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

function addElement(parent, tag, properties = {}, style = {}) {
  const element = Object.assign(parent.appendChild(document.createElement(tag)), properties);
  Object.assign(element.style, style);
  return element;
}

// Adds a sentence, in which backticks enclose code, and a name such as cell[0][2] stays on one line.
function addSentence(parent, text) {
  text.split(/(`[^`]*`|\b\w{1,20}(?:\[\w{1,8}\]){2,3})/).forEach((part, at) => {
    if (at % 2 === 0) parent.append(part);
    else if (part.startsWith("`")) addElement(parent, "code", { textContent: part.slice(1, -1) });
    else addElement(parent, "span", { textContent: part }, { whiteSpace: "nowrap" });
  });
}

// The first index below `length` that passes a test which, once passed, stays so.
function firstIndex(length, passes) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

// Clears a canvas, and returns a pen that draws on it in CSS pixels.
function penFor(canvas) {
  const ratio = Math.max(2, devicePixelRatio);
  Object.assign(canvas, { width: canvas.clientWidth * ratio, height: canvas.clientHeight * ratio });
  const pen = canvas.getContext("2d");
  pen.scale(ratio, ratio);
  return Object.assign(pen, { font: "12px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
}

// Calls `resized` whenever the element gets another width.
function watchWidth(element, resized) {
  let known = element.clientWidth;
  new ResizeObserver(() => known !== (known = element.clientWidth) && requestAnimationFrame(resized)).observe(element);
}

// The left and right arrow keys drive the stepper whose section has the focus, or else the first one in sight.
const steppers = [];
addEventListener("keydown", (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const { target } = event;
  const usesArrows = target.matches?.("input") || (target.matches?.(".frame, pre") && target.scrollWidth > target.clientWidth);
  if (!by || usesArrows || event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
  const ready = steppers.filter(({ section }) => section.open !== false);
  const isInSight = ({ section }) => section.getBoundingClientRect().bottom > 0;
  const stepper = ready.find(({ section }) => section.contains(document.activeElement)) ?? ready.find(isInSight);
  if (!stepper) return;
  event.preventDefault();
  stepper.step(by);
});

// Unlike a disabled button, this one keeps the focus.
const setIdle = (button, isIdle) => button.setAttribute("aria-disabled", isIdle);
