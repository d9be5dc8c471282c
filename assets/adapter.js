// Streamlit's side of the player: it loads the scripts once, and passes payloads in and clicks out.

const shared = (window.emstepAdapter ??= { mounted: new Map(), places: {} });

function load(tag, attributes) {
  return new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement(tag), attributes, { onload, onerror }));
  });
}

/** Write a lab's step into the address, after the paint. Browsers refuse a page that does so many times a second. */
function writePlace(lab) {
  const place = shared.places[lab], path = location.pathname;
  clearTimeout(shared.timer);
  shared.timer = setTimeout(() => {
    if (!place || path !== location.pathname) return;
    shared.written = performance.now();
    EMstep.writeAddress({ step: place.step, present: place.presenting ? 1 : null });
  }, Math.max(30, (shared.written ?? 0) + 320 - performance.now()));
}

/** A lab keeps its place across reruns, views and pages. */
function labHost({ lab, opened, step, run, autoplay }) {
  const before = shared.places[lab], reopened = before?.opened !== opened;
  // The same run stays at its step. A changed setting goes back to the start, unless the old run was at its end.
  if (!reopened) step = before.run === run ? before.step : before.last && before.step ? Infinity : 0;
  return {
    step,
    presenting: shared.presenting,
    cell: reopened ? undefined : before.cell,
    autoplay: autoplay && reopened,
    onChange(place) {
      shared.places[lab] = { ...place, opened, run };
      shared.presenting = place.presenting;
      writePlace(lab);
    },
  };
}

async function draw(element, data, report) {
  if (!shared.mounted.has(element)) shared.mounted.set(element, {});
  const slot = Object.assign(shared.mounted.get(element), { latest: data, report });
  const identity = `${data.id} ${data.place?.opened}`;
  const payload = identity === slot.identity ? null : await EMstep.unpack(data.payload);
  if (slot.latest !== data || !element.isConnected) return;
  if (payload) {
    for (const [other, { view }] of shared.mounted) {
      if (other === element || !other.isConnected) view?.destroy();
      if (!other.isConnected) shared.mounted.delete(other);
    }
    const above = element.getBoundingClientRect().top + (element.closest("[data-testid=stMain]")?.scrollTop ?? 0);
    element.style.setProperty("--em-above", `${Math.min(above, 260) + 10}px`);
    slot.identity = identity;
    slot.view = EMstep.mount(element, payload, {
      ...(data.place && labHost(data.place)),
      onFetch: (cell, step) => slot.report({ cell, step }),
      onPoint: (point) => slot.report({ point }),
      onOpen: (open) => slot.report({ open }),
    });
    element.dataset.payload = data.id;
  }
  if (data.sheet) slot.view.supply(data.sheet);
  element.ariaBusy = "false";
}

export default function ({ data, parentElement, setTriggerValue }) {
  shared.presenting ??= new URL(performance.getEntriesByType("navigation")[0].name).searchParams.get("present") === "1";
  shared.loaded ??= Promise.all([
    load("link", { rel: "stylesheet", href: `emstep/player.css?v=${data.version}` }),
    load("script", { src: `emstep/player.js?v=${data.version}` }),
    load("script", { src: `emstep/plotly.js?v=${data.version}` }),
  ]);
  const element = parentElement.querySelector(".emstep-root");
  element.ariaBusy = String(!data.address);
  shared.loaded.then(() => {
    if (!data.address) return draw(element, data, (event) => setTriggerValue("event", event));
    if (!element.isConnected) return;
    EMstep.writeAddress(data.address);
    writePlace(data.lab);
  });
}
