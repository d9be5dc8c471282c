// Streamlit's side of the player: it loads the scripts once, and passes payloads in and clicks out.

// With assets/app.css, all that the scripts know of Streamlit's own markup. tests/browser/test_insides.py checks each.
const STREAMLIT = { scroller: "[data-testid=stMain]", tables: "[data-testid=stDataFrame]" };

const shared = (window.emstepAdapter ??= { mounted: new Map() });

function load(tag, attributes) {
  return new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement(tag), attributes, { onload, onerror }));
  });
}

/** The tab keeps each opened scenario's place, across reruns, views, pages and reloads. */
function labHost({ opened, step, cell, run, autoplay }) {
  const tab = window.emstepTab, before = tab.places[opened];
  // The same run stays at its step. A changed setting goes back to the start, unless the old run was at its end.
  if (before) step = before.run === run ? before.step : before.last && before.step ? Infinity : 0;
  return {
    step,
    presenting: tab.presenting,
    cell: (before ? before.cell : cell) ?? undefined,
    autoplay: autoplay && !before,
    onChange: (place) => tab.moved(opened, { ...place, run }),
  };
}

async function draw(element, data, report) {
  if (!shared.mounted.has(element)) shared.mounted.set(element, {});
  const slot = Object.assign(shared.mounted.get(element), { latest: data, report });
  Object.assign(EMstep.translations, data.translations);
  const identity = `${data.id} ${data.place?.opened}`;
  const payload = identity === slot.identity ? null : await EMstep.unpack(data.payload);
  // assets/tab.js is another component, and Streamlit starts the components of a page in no fixed order.
  while (data.place && !window.emstepTab) await new Promise((resume) => setTimeout(resume, 20));
  if (slot.latest !== data || !element.isConnected) return;
  if (payload) {
    for (const [other, { view }] of shared.mounted) {
      if (other === element || !other.isConnected) view?.destroy();
      if (!other.isConnected) shared.mounted.delete(other);
    }
    const above = element.getBoundingClientRect().top + (element.closest(STREAMLIT.scroller)?.scrollTop ?? 0);
    element.style.setProperty("--em-above", `${Math.min(above, 260) + 10}px`);
    slot.identity = identity;
    slot.view = EMstep.mount(element, payload, {
      ...(data.place && labHost(data.place)),
      editors: STREAMLIT.tables,
      onFetch: (cell, step) => slot.report({ cell, step, asked: Date.now() }),
      onStart: data.place && ((start, step) => slot.report({ start, step })),
      onPoint: (point) => slot.report({ point }),
      onOpen: (open) => slot.report({ open }),
    });
    element.dataset.payload = data.id;
  }
  if (data.sheet) slot.view.supply(data.sheet);
  element.ariaBusy = "false";
}

export default function ({ data, parentElement, setTriggerValue }) {
  shared.loaded ??= Promise.all([
    load("link", { rel: "stylesheet", href: `emstep/player.css?v=${data.version}` }),
    load("script", { src: `emstep/player.js?v=${data.version}` }),
  ]);
  const element = parentElement.querySelector(".emstep-root");
  element.ariaBusy = "true";
  shared.loaded.then(() => draw(element, data, (event) => setTriggerValue("event", event)));
}
