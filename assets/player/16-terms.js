// Pointing at a term of the formula lights its shapes in the mechanism, and pointing at a shape lights its terms.

function lightTerms(root, formula) {
  const termsOf = (element) => element.dataset.term.split(" ");

  function light(source) {
    for (const lit of root.querySelectorAll("[data-lit]")) lit.removeAttribute("data-lit");
    if (!source) return;
    const other = formula.contains(source) ? root.querySelector(".em-drawing") : formula;
    const alike = [...(other?.querySelectorAll("[data-term]") ?? [])].filter((one) => termsOf(one).some((term) => termsOf(source).includes(term)));
    for (const element of [source, ...alike]) element.setAttribute("data-lit", "");
  }

  // A touch is a pointer that comes over a thing and never leaves it.
  root.addEventListener("pointerover", (event) => light(event.target.closest("[data-term]")));
  root.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && light(null));
  root.addEventListener("focusout", (event) => event.relatedTarget && !root.matches(":hover") && light(null));
  formula.addEventListener("keydown", (event) => {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key], terms = [...formula.querySelectorAll("[data-term]")];
    if (!by) return;
    event.preventDefault();
    light(terms.at((terms.findIndex((term) => term.hasAttribute("data-lit")) + by) % terms.length));
  });
}
