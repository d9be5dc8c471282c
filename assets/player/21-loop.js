// A panel that plays by itself, for the home page.

const LOOP_STEP = 4200; // milliseconds: a step's motion, and time to look at what it did

kinds.loop = (element, { steps, panel: spec }) => {
  const panel = (spec.drawing ? makeMechanism : makePanel)(spec, {}), name = h("strong");
  const toggle = h("button", { onclick: () => setPlaying(!timer) });
  let step = -1, timer = null;

  function advance() {
    step = (step + 1) % steps.length;
    name.textContent = steps[step].label;
    panel.label(steps[step]);
    panel.show(steps[step], null, Infinity);
  }

  function setPlaying(on) {
    clearInterval(timer);
    timer = on ? setInterval(advance, LOOP_STEP) : null;
    toggle.replaceChildren(icon(on ? ICONS.pause : ICONS.play));
    toggle.setAttribute("aria-label", on ? tr("Pause") : tr("Play"));
  }

  element.replaceChildren(h("div", { class: "em-loop" }, panel.element, h("div", { class: "em-controls" }, toggle, name)));
  step = Math.min(0, steps.length - 2); // it opens on the first step that moves
  advance();
  setPlaying(!matchMedia("(prefers-reduced-motion: reduce)").matches);
  return {
    destroy() {
      clearInterval(timer);
      panel.destroy();
    },
  };
};
