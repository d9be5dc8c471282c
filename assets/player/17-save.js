// Saving a panel's figure as an SVG file that needs none of the page's styles.

const PAINTED = ["fill", "fill-opacity", "stroke", "stroke-width", "stroke-opacity", "stroke-dasharray", "stroke-linejoin", "stroke-linecap"];
const WRITTEN = ["font-weight", "paint-order"];

/** A copy of a mechanism's drawing, with what the style sheets say of each shape written on it. */
function standalone(svg) {
  const copy = svg.cloneNode(), { width, height } = svg.getBoundingClientRect();
  const whole = { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": getComputedStyle(svg).fontFamily };
  for (const [name, value] of Object.entries(whole)) copy.setAttribute(name, value);
  for (const shape of svg.children) {
    const style = getComputedStyle(shape), twin = shape.cloneNode(true);
    if (style.display === "none" || shape.matches(".clear")) continue;
    for (const name of shape.getAttributeNames()) if (/^(class|style|data-)/.test(name)) twin.removeAttribute(name);
    for (const name of shape.localName === "text" ? [...PAINTED, ...WRITTEN] : PAINTED) {
      const value = style.getPropertyValue(name);
      twin.setAttribute(name, value.startsWith("color(") ? plainColour(value) : value);
    }
    copy.append(twin);
  }
  return copy;
}

async function plotlySvg(plot) {
  const address = await Plotly.toImage(plot, { format: "svg", width: plot.clientWidth, height: plot.clientHeight });
  return new DOMParser().parseFromString(await (await fetch(address)).text(), "image/svg+xml").documentElement;
}

/** Download the figure in a panel's body as it is now, on the page's own paper colour. */
async function saveFigure(body, name) {
  const plot = body.querySelector(":scope > .em-plot");
  const svg = plot.matches(".em-drawing") ? standalone(plot.firstChild) : await plotlySvg(plot);
  const paper = document.createElementNS(svg.namespaceURI, "rect"), { color } = themed({ color: "var(--em-paper)" }, body);
  for (const [key, value] of Object.entries({ width: "100%", height: "100%", fill: color })) paper.setAttribute(key, value);
  svg.prepend(paper);
  const href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" }));
  h("a", { href, download: `${name}.svg` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
