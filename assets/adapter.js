// Streamlit's side of the player: it loads the scripts once, and passes payloads in and clicks out.

function load(tag, attributes) {
  return new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement(tag), attributes, { onload, onerror }));
  });
}

const shared = (window.emstepAdapter ??= { mounted: new Map(), places: {} });

/** A lab keeps its place across reruns, views and pages, and writes it into the address. */
function labHost({ lab, opened, step, run, link, autoplay }) {
  const before = shared.places[lab], asked = new URLSearchParams(location.search);
  const presenting = before?.presenting ?? asked.has("present");
  // The same run stays at its step. A changed setting goes back to the start, unless the old run was at its end.
  if (before?.opened === opened) step = before.run === run ? before.step : before.last && before.step ? Infinity : 0;
  return {
    step,
    presenting,
    cell: before?.opened === opened ? before.cell : undefined,
    autoplay: autoplay && before?.opened !== opened,
    onChange(place) {
      const now = performance.now(), path = location.pathname;
      shared.places[lab] = { ...place, opened, run };
      const write = () => path === location.pathname &&
        EMstep.writeAddress({ s: link, step: place.step, present: place.presenting ? 1 : null });
      // Browsers refuse a page that rewrites its address many times a second.
      clearTimeout(shared.timer);
      if (now - (shared.written ?? -Infinity) < 350) return void (shared.timer = setTimeout(write, 120));
      shared.written = now;
      write();
    },
  };
}

export default function ({ data, parentElement, setTriggerValue }) {
  shared.loaded ??= Promise.all([
    load("link", { rel: "stylesheet", href: `emstep/player.css?v=${data.version}` }),
    load("script", { src: `emstep/player.js?v=${data.version}` }),
    load("script", { src: `emstep/plotly.js?v=${data.version}` }),
  ]);
  const element = parentElement.querySelector(".emstep-root");
  if (!shared.mounted.has(element)) shared.mounted.set(element, {});
  const slot = shared.mounted.get(element);
  const report = (event) => setTriggerValue("event", event);
  slot.latest = data;

  shared.loaded.then(async () => {
    const identity = `${data.id} ${data.place?.opened}`;
    const payload = identity === slot.identity ? null : await EMstep.unpack(data.payload);
    if (slot.latest !== data) return;
    if (payload) {
      for (const [other, { view }] of shared.mounted) {
        if (other === element || !other.isConnected) view?.destroy();
        if (!other.isConnected) shared.mounted.delete(other);
      }
      slot.identity = identity;
      slot.view = EMstep.mount(element, payload, {
        ...(data.place && labHost(data.place)),
        onFetch: (cell, step) => report({ cell, step }),
        onPoint: (point) => report({ point }),
        onOpen: (open) => report({ open }),
      });
    }
    if (data.sheet) slot.view.supply(data.sheet);
    slot.view.refresh?.();
  });
}
