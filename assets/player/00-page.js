// The scripts in this folder are joined in the order of their names, and share one scope.
// They draw what Python sends and do no statistics. emcore/player/payload.py defines what that is.

/** Ways to draw a payload, by its `kind`: (element, payload, host) => {destroy}. */
const kinds = {};

/** Translations by their English text. The page fills this in before it draws, so call `tr` only while drawing. */
const translations = {};

/** A message in the page's language, with any values in its {fields}. */
const tr = (message, values = {}) => (translations[message] ?? message).replace(/\{([a-z]\w*)\}/gi, (_, name) => values[name]);

/** An element. Strings among the children become text, never markup. */
function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== null && value !== undefined && value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter((child) => child !== null && child !== undefined));
  return element;
}

function icon(path) {
  const holder = h("span", { class: "em-icon", "aria-hidden": "true" });
  holder.innerHTML = `<svg viewBox="0 0 24 24"><path d="${path}"/></svg>`;
  return holder;
}

/** A number that Python has already rounded. */
function numberText(value) {
  if (value === null) return "";
  const size = Math.abs(value);
  return (size && (size < 1e-4 || size >= 1e7) ? value.toExponential() : String(value)).replace(/^-/, "−");
}

/** A Response with the bytes that Python gzipped and wrote in base64. */
function inflated(text) {
  const letters = atob(text), bytes = new Uint8Array(letters.length);
  for (let i = 0; i < letters.length; i++) bytes[i] = letters.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

const unpack = (text) => inflated(text).json();

let pixel = null;

/** Any CSS colour as rgb(). Neither Plotly nor drawing programs read the color() that a mix computes to. */
function plainColour(colour) {
  pixel ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  pixel.fillStyle = colour;
  pixel.fillRect(0, 0, 1, 1);
  return `rgb(${pixel.getImageData(0, 0, 1, 1).data.slice(0, 3).join(",")})`;
}

/** Draw a payload. `host` holds what the surrounding page offers; every part of it is optional. */
function mount(element, payload, host = {}) {
  element.classList.add("emstep");
  return kinds[payload.kind](element, payload, host);
}

/** Markup that Python built and escaped. */
kinds.prose = (element, payload) => {
  element.innerHTML = `<div class="em-prose">${payload.html}</div>`;
  return { destroy() {} };
};

/** In a static page, draw every element that carries a payload. */
async function mountAll() {
  for (const element of document.querySelectorAll("[data-emstep]")) {
    mount(element, await unpack(element.dataset.emstep), { step: Number(element.dataset.step), cell: element.dataset.cell || undefined });
  }
}

window.EMstep = { mount, mountAll, translations, unpack };
