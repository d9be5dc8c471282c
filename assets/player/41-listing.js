// EM's own code beside its mechanism. The style sheet lights the lines of the step that the player is at.

kinds.listing = (element, { player: stage, code, script, beyond }, host) => {
  const player = kinds.player(element, stage, { ...host, onFetch: undefined, onStart: undefined });
  const href = URL.createObjectURL(new Blob([script], { type: "text/x-python" }));
  player.root.classList.add("em-stepped");
  player.root.querySelector(".em-stage").prepend(
    h("section", { class: "em-panel", "data-panel": "code", style: "--area: code" },
      h("header", {}, h("strong", {}, tr("EM in numpy")), h("span", { class: "em-readout" }), h("a", { href, download: "em.py" }, tr("Save em.py"))),
      h("div", { class: "em-lines" },
        marked("div", {}, code),
        beyond.length ? h("ul", { class: "em-notes" }, beyond.map((note) => h("li", {}, note))) : null)));
  return {
    destroy() {
      URL.revokeObjectURL(href);
      player.destroy();
    },
  };
};
