// A derivation, in which each equation opens with a run's numbers. emcore/maths/derivation.py describes the payload.

/** The equations that are open, so that they stay so when a setting changes the numbers. */
const openEquations = new Set();

kinds.derivation = (element, { name, parts, players: stages }, { editors }) => {
  const playing = new Map();

  function equationOf({ equation, example, place }, n) {
    const id = `em-${name}-${n}`, seat = h("div");
    const shown = h("div", { class: "em-example", id }, marked("div", { class: "em-prose" }, example), seat);
    const button = h("button", { "aria-controls": id, onclick() {
      setOpen(shown.hidden);
      if (!shown.hidden) shown.parentElement.scrollIntoView({ block: "nearest" });
    } });

    function setOpen(open) {
      openEquations[open ? "add" : "delete"](id);
      shown.hidden = !open;
      button.textContent = open ? tr("Hide") : tr("Show me");
      button.setAttribute("aria-expanded", open);
      playing.get(n)?.destroy();
      playing.delete(n);
      if (open && place) playing.set(n, mount(seat, stages[place.player], { ...place, editors, amidText: true, inMotion: true }));
    }

    setOpen(openEquations.has(id));
    return h("div", { class: "em-shown" }, marked("div", { class: "em-prose" }, equation), button, shown);
  }

  const drawn = parts.flatMap((part, n) => [marked("div", { class: "em-prose" }, part.text), part.equation ? equationOf(part, n) : null]);
  element.replaceChildren(h("div", { class: "em-derivation" }, drawn));
  return { destroy: () => playing.forEach((player) => player.destroy()) };
};
