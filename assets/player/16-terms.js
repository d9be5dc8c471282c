// Pointing at a term of the formula lights its shapes in the mechanism, and pointing at a shape lights its terms.

function lightTerms(root, formula) {
  const termsOf = (element) => element.dataset.term.split(" ");
  let lit = []; // the thing that is pointed at, and then those that go with it

  function light(source) {
    for (const element of lit.splice(0)) element.removeAttribute("data-lit");
    if (!source) return;
    const other = formula.contains(source) ? root.querySelector(".em-drawing") : formula;
    const alike = [...(other?.querySelectorAll("[data-term]") ?? [])].filter((one) => termsOf(one).some((term) => termsOf(source).includes(term)));
    lit = [source, ...alike];
    for (const element of lit) element.setAttribute("data-lit", "");
  }

  // A new formula lights up for the shape that is still pointed at. A term that has gone puts its shapes out.
  new MutationObserver(() => light(lit[0]?.isConnected && lit[0].dataset.term && lit[0])).observe(formula, { childList: true });

  // A touch is a pointer that comes over a thing and never leaves it.
  root.addEventListener("pointerover", (event) => light(event.target.closest("[data-term]")));
  root.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && light(null));
  root.addEventListener("focusout", (event) => event.relatedTarget && !root.matches(":hover") && light(null));
  formula.addEventListener("keydown", (event) => {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key], terms = [...formula.querySelectorAll("[data-term]")];
    if (!by) return;
    event.preventDefault();
    light(neighbour(terms, lit[0], by));
  });
}
