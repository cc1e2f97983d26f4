// The part of a long axis that is in view, moved by buttons, keys, a mouse or fingers.
class Viewport {
  // `plot` gives the element that the view spans, and `focus` the place that a zoom keeps in view, if there is one.
  // `point` hears of a pointer that hovers or picks, and of `null` when it leaves.
  // The view leaves `inset` pixels free at each end of the plot.
  constructor(section, { length, inset = 0, leastSpan, plot, focus, draw, point }) {
    Object.assign(this, { length, inset, leastSpan, plot, focus, draw, from: 0, span: length });
    const [closer, farther, pan, surface] = [".closer", ".farther", ".pan", ".surface"].map((it) => section.querySelector(it));
    Object.assign(this, { closer, farther, pan });
    closer.onclick = () => this.zoom(1 / 4);
    farther.onclick = () => this.zoom(4);
    pan.oninput = () => this.show(pan.value * (length - this.span), this.span);
    surface.addEventListener("keydown", (event) => {
      const factor = { "+": 1 / 4, "=": 1 / 4, "-": 4, 0: Infinity }[event.key];
      if (factor && !event.ctrlKey && !event.metaKey) this.zoom(factor);
    });
    surface.ondblclick = (event) => this.zoomAt(event.clientX, 1 / 4);
    surface.onwheel = (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.zoomAt(event.clientX, Math.exp(clamp(event.deltaY, -50, 50) / 100));
    };
    this.followPointers(surface, point);
    watchWidth(surface, () => this.show(this.from, this.span));
  }

  // One pointer drags the view, and two pinch it.
  followPointers(surface, point) {
    const held = new Map();
    let isDragged = false;
    surface.onpointerdown = (event) => {
      held.set(event.pointerId, event.clientX);
      isDragged = held.size > 1;
    };
    surface.onpointermove = (event) => {
      const last = held.get(event.pointerId);
      if (last === undefined) return point(event, false);
      if (!isDragged && Math.abs(event.clientX - last) < 8) return;
      isDragged = true;
      held.set(event.pointerId, event.clientX);
      const [, other] = [...held].find(([id]) => id !== event.pointerId) ?? [];
      const apart = (x) => Math.max(20, Math.abs(x - other));
      if (other === undefined) this.show(this.from + this.at(last) - this.at(event.clientX), this.span);
      else this.zoomAt(other, apart(last) / apart(event.clientX));
    };
    surface.onpointerup = (event) => held.delete(event.pointerId) && !isDragged && point(event, true);
    surface.onpointerleave = surface.onpointercancel = (event) => (held.delete(event.pointerId), point(null));
  }

  get width() {
    return Math.max(1, this.plot().clientWidth);
  }

  // The place under a pointer.
  at(clientX) {
    const pixel = clientX - this.plot().getBoundingClientRect().left - this.inset;
    return this.from + (pixel / Math.max(1, this.width - 2 * this.inset)) * this.span;
  }

  // A function from a place to its pixel in the plot.
  scale() {
    const [from, factor] = [this.from, Math.max(1, this.width - 2 * this.inset) / this.span];
    return (place) => this.inset + (place - from) * factor;
  }

  allowed(span) {
    return Math.min(this.length, Math.max(this.leastSpan(this.width), span));
  }

  show(from, span) {
    this.span = this.allowed(span);
    this.from = clamp(from, 0, this.length - this.span);
    const isWhole = this.span === this.length;
    Object.assign(this.pan, { value: isWhole ? 0 : this.from / (this.length - this.span), hidden: isWhole });
    setIdle(this.farther, isWhole);
    setIdle(this.closer, this.span === this.allowed(0));
    this.closer.parentNode.hidden = this.allowed(0) === this.length;
    this.draw();
  }

  centre(place, span = this.span) {
    this.show(place - this.allowed(span) / 2, span);
  }

  holds(place) {
    return place >= this.from && place <= this.from + this.span;
  }

  // Moves the view only if it has to.
  reveal(place) {
    if (this.holds(place)) this.draw();
    else this.centre(place);
  }

  zoom(factor) {
    const focus = this.focus();
    this.centre(this.holds(focus) ? focus : this.from + this.span / 2, this.span * factor);
  }

  zoomAt(clientX, factor) {
    const [place, span] = [this.at(clientX), this.allowed(this.span * factor)];
    this.show(place - ((place - this.from) * span) / this.span, span);
  }
}
