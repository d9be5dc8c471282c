// The tab holds the user's work, and alone writes the browser's history. emcore/ui/tab.py is the other half.

const DAY = 24 * 3600 * 1000; // how long large data outlives the last tab that used it

/** Small things are in sessionStorage, which ends with the tab. Where a browser refuses it, they last until a reload. */
function read(name) {
  try {
    return JSON.parse(sessionStorage.getItem(`emstep ${name}`));
  } catch {
    return null;
  }
}

function write(name, value) {
  try {
    sessionStorage.setItem(`emstep ${name}`, JSON.stringify(value));
  } catch {}
}

/** Large data is in IndexedDB, as {data, used}. `act` makes a request of the store; a refusal gives undefined. */
async function database(act) {
  const done = (request) => new Promise((onsuccess, onerror) => Object.assign(request, { onsuccess, onerror })).then(() => request.result);
  try {
    const opening = indexedDB.open("emstep");
    opening.onupgradeneeded = () => opening.result.createObjectStore("held");
    const opened = await done(opening);
    return await done(act(opened.transaction("held", "readwrite").objectStore("held"))).finally(() => opened.close());
  } catch {}
}

function start() {
  const work = read("work"), data = new Map(), sessions = new Set();
  const tab = { work, visit: work ? 1 : 0, session: null, restored: !work, page: null, places: read("places") ?? {} };
  // The language that the user chose, if they did. It stays in the address from page to page.
  let language = new URLSearchParams(location.search).get("lang") ?? read("language") ?? undefined;
  let timer = null, written = 0, latest = 0;
  document.cookie = "emstep=1; SameSite=Lax; Path=/";

  // Streamlit adds a history entry whenever it clears the address, and Back would have to step through each.
  const push = history.pushState.bind(history);
  history.pushState = (state, title, url) => {
    if (new URL(url, location.href).pathname === location.pathname) return;
    writeAddress();
    tab.page = null;
    push(state, title, url);
  };
  // Streamlit runs the page again after Back or Forward, and its greeting is then answered with where the tab is.
  addEventListener("popstate", () => Object.assign(tab, { visit: tab.visit + 1, page: null }), true);

  function writeAddress(add = history.replaceState.bind(history)) {
    clearTimeout(timer);
    write("places", tab.places);
    if (!tab.page) return;
    const url = new URL(location.href), place = tab.places[tab.page.entry];
    const embedding = [...url.searchParams].filter(([name]) => name.startsWith("embed"));
    const player = place ? { step: place.step, cell: place.cell, present: tab.presenting ? 1 : undefined } : {};
    const parts = Object.entries({ ...tab.page.parts, ...player, lang: language }).filter(([, value]) => value !== undefined);
    url.search = new URLSearchParams([...embedding, ...parts]);
    written = performance.now();
    if (url.href !== location.href || history.state?.entry !== tab.page.entry) add({ entry: tab.page.entry }, "", url);
  }

  /** A session speaks one language, so another takes a new session. The work and the step are in the tab already. */
  function reloadIn(code) {
    write("language", (language = code));
    writeAddress();
    const url = new URL(location.href);
    url.searchParams.set("lang", code);
    history.replaceState(history.state, "", url);
    location.reload();
  }

  function reportPlace() {
    const place = tab.page?.watch && tab.places[tab.page.entry];
    if (!place) return;
    const query = new URLSearchParams({ step: place.step, cell: place.cell ?? "" });
    fetch(`emstep/place/${tab.session}?${query}`, { method: "PUT" }).catch(() => {});
  }

  /** Hold the data that the work names, and let go of the rest. */
  function holdData() {
    const names = new Set(JSON.stringify(tab.work).match(/held-[0-9a-f]{32}/g));
    for (const name of data.keys()) if (!names.has(name)) data.delete(name);
    for (const name of names) if (!data.has(name)) data.set(name, obtain(name));
  }

  async function obtain(name) {
    let blob = (await database((store) => store.get(name)))?.data;
    blob ??= await fetch(`emstep/held/${name}`).then((response) => (response.ok ? response.blob() : null), () => null);
    if (blob) await database((store) => store.put({ data: blob, used: Date.now() }, name));
    else data.delete(name); // the next run tries again
    return blob;
  }

  async function dropUnused() {
    await Promise.all(data.values());
    for (const name of (await database((store) => store.getAllKeys())) ?? []) {
      const { used } = (await database((store) => store.get(name))) ?? {};
      if (used < Date.now() - DAY) await database((store) => store.delete(name));
    }
  }
  holdData();
  dropUnused();

  return Object.assign(tab, {
    presenting: new URLSearchParams(location.search).get("present") === "1",

    /** Whether a message is from the newest session. Messages can overtake each other, so any may be a session's first. */
    met({ session, waiting }) {
      if (sessions.has(session)) return session === tab.session;
      if (tab.session || waiting) Object.assign(tab, { visit: tab.visit + 1, restored: false });
      sessions.add((tab.session = session));
      latest = 0;
      return true;
    },

    /** Every run begins with a greeting. A server that is behind this tab is told where the tab is, and what it holds. */
    greeted({ visit, spoken, offered }, answer) {
      document.documentElement.lang = spoken;
      if (language !== spoken && offered.includes(language)) return reloadIn(language);
      if (language) write("language", (language = spoken));
      if (visit === tab.visit) return;
      writeAddress();
      const parts = Object.fromEntries(new URLSearchParams(location.search));
      answer({ visit: tab.visit, parts, entry: history.state?.entry ?? null, work: tab.restored ? null : tab.work });
    },

    saved({ visit, content, sent }) {
      if (visit !== tab.visit || sent < latest) return;
      latest = sent;
      const { work, language: switchingTo, ...page } = JSON.parse(content);
      Object.assign(tab, { work, restored: true });
      write("work", work);
      holdData();
      if (page.page && !location.pathname.endsWith(`/${page.page}`)) return; // the user has moved on
      const another = tab.page && tab.page.entry !== page.entry;
      if (another) writeAddress();
      tab.page = page;
      writeAddress(another ? push : undefined);
      reportPlace();
      if (switchingTo) reloadIn(switchingTo);
    },

    async asked({ wanted }) {
      const body = (await data.get(wanted)) ?? "";
      fetch(`emstep/held/${wanted}`, { method: "PUT", body }).catch(() => {});
    },

    /** A lab's player has moved. Browsers refuse a page that writes its address many times a second. */
    moved(entry, place) {
      tab.places[entry] = place;
      tab.presenting = place.presenting;
      reportPlace();
      clearTimeout(timer);
      timer = setTimeout(() => writeAddress(), Math.max(30, written + 320 - performance.now()));
    },
  });
}

export default function ({ data, setTriggerValue }) {
  const tab = (window.emstepTab ??= start());
  if (!tab.met(data)) return;
  if (data.greeting) tab.greeted(data, (answer) => setTriggerValue("answer", answer));
  else if (data.wanted) tab.asked(data);
  else tab.saved(data);
}
