// The static site's exercises. emcore/course/exercise_payload.py has worked out each answer, slip and tolerance.

/** A typed fraction, decimal or percentage, and what its last digit counts. Null if it is none of those. */
function readNumber(text, { pattern, signs }) {
  if (/\p{Nd}\p{No}/u.test(text)) return null; // 1½ is not 11/2
  const plain = [...text.normalize("NFKC").toLowerCase().trim().replace(/\s+/g, " ")].map((sign) => signs[sign] ?? sign);
  const parts = plain.join("").match(pattern);
  if (!parts) return null;
  const [, sign, top, topPower = "", bottom = "", bottomPower = "", percent] = parts;
  const divisor = Number(bottom + bottomPower || 1) * (percent ? 100 : 1);
  const lastPlace = bottom ? 0 : (10 ** -(top.split(".")[1] ?? "").length * Number(`1${topPower}`)) / divisor;
  return divisor ? { value: Number(sign + top + topPower) / divisor, lastPlace } : null;
}

/** The verdict of `emcore.course.answers.mark`, by the same comparisons in the same order. */
function verdictOn(task, texts, { verdicts, reading, comma }) {
  const typed = texts.map((text) => readNumber(text, reading)), areShares = task.kind === "shares";
  const admits = ({ value, fine, coarse }, one) =>
    one && Math.abs(one.value - value) <= (one.lastPlace > reading.finest ? coarse : fine);
  const about = (why, blanks, total = 1) => {
    const names = blanks.map((i) => task.blanks[i]), last = names.pop();
    const list = names.length ? tr("{others} and {last}", { others: names.join(comma), last }) : last;
    const facts = { blanks: list, total: Number(total.toPrecision(3)) };
    const filled = (text) => text.replace(/\{(\w+)\}/g, (_, name) => facts[name]);
    return { kind: verdicts[why].kind, title: filled(verdicts[why].title), advice: filled(verdicts[why].advice) };
  };

  for (const [i, one] of typed.entries()) {
    if (!one) return about(task.kind === "yes or no" ? "unchosen" : texts[i].trim() ? "unreadable" : "empty", [i]);
    if (areShares && one.value < 0) return about("minus", [i]);
  }
  const wrong = task.answer.filter((right) => !admits(right, typed[right.blank])), blanks = wrong.map(({ blank }) => blank);
  if (!wrong.length) return verdicts.right;
  const slip = task.slips.find(({ allowed }) => allowed.every((one) => admits(one, typed[one.blank])));
  if (slip) return slip.verdict;
  const lacksPercent = (right) => typed[right.blank].value > 1 && admits(right, readNumber(`${texts[right.blank]}%`, reading));
  if (wrong.every(lacksPercent)) return about("percent", blanks);
  if (wrong.every(({ blank, value }) => typed[blank].lastPlace > 0.05 && Math.abs(typed[blank].value - value) < 0.05 + 1e-9)) {
    return about("rounded", blanks);
  }
  const total = typed.reduce((sum, { value }) => sum + value, 0);
  return about(areShares && Math.abs(total - 1) > reading.sumSlack ? "sum" : "wrong", blanks, total);
}

/** The address names the exercise, as in #topic=z&exercise=2. What was typed is kept with the lessons' progress. */
kinds.exercises = (element, payload) => {
  function show() {
    const address = new URLSearchParams(location.hash.slice(1));
    const topic = payload.topics.find(({ id }) => id === address.get("topic")) ?? payload.topics[0];
    const count = topic.exercises.length, number = clamp(parseInt(address.get("exercise")) || 1, 1, count);
    const task = topic.exercises[number - 1], name = `exercise ${topic.id} ${number}`;
    const state = (progress[name] ??= { texts: task.blanks.map(() => ""), checked: false, help: 0 });
    const open = (id, n) => (location.hash = new URLSearchParams({ topic: id, exercise: n }));
    const change = (fields) => {
      Object.assign(state, fields);
      saveProgress();
      update();
    };

    const boxes = task.blanks.map((_, i) => Object.assign(
      task.kind === "yes or no"
        ? h("select", {}, h("option", { value: "" }), h("option", { value: 1 }, tr("yes")), h("option", { value: 0 }, tr("no")))
        : h("input", { autocomplete: "off", size: 9 }),
      { value: state.texts[i], id: `em-blank-${i}` }));
    const verdict = h("div", { class: "em-verdict" }), helpButton = h("button", { type: "button" });
    const helps = [[tr("Hint"), task.hint], [tr("Worked solution"), task.solution]].map(([title, markup]) =>
      h("div", {}, h("h2", {}, title), marked("div", {}, markup)));
    const form = h("form", {
      oninput: () => change({ texts: boxes.map(({ value }) => value), checked: false }),
      onsubmit(event) {
        event.preventDefault();
        change({ checked: true });
      } },
      h("div", { class: "em-row" }, boxes.map((box, i) => h("div", {}, h("label", { for: box.id }, task.blanks[i]), box))),
      h("p", { class: "em-status" }, task.how),
      h("div", { class: "em-row" }, h("button", { class: "em-primary" }, tr("Check")), helpButton,
        h("button", { type: "button", id: "em-next", onclick: () => open(topic.id, (number % count) + 1) }, tr("Next exercise"))));
    const chooser = h("select", { id: "em-topic", "aria-label": tr("Topic"), onchange: () => open(chooser.value, 1) },
      payload.topics.map(({ id, title }) => h("option", { value: id, selected: id === topic.id }, title)));

    function update() {
      const found = state.checked ? verdictOn(task, state.texts, payload) : null;
      const level = state.help || found?.kind === "right" ? 2 : 1;
      verdict.hidden = !found;
      verdict.dataset.right = found?.kind === "right";
      verdict.replaceChildren(...(found ? [h("strong", {}, tr("{verdict}.", { verdict: found.title })), ` ${found.advice}`] : []));
      helps.forEach((help, i) => (help.hidden = i >= state.help));
      helpButton.textContent = level === 1 ? tr("Show a hint") : tr("Show the worked solution");
      helpButton.setAttribute("aria-disabled", state.help === 2);
      helpButton.onclick = () => {
        change({ help: level });
        helps[level - 1].scrollIntoView({ block: "nearest" });
      };
    }

    const focused = document.activeElement?.id;
    element.replaceChildren(h("div", { class: "em-practice em-prose em-exercise" },
      h("div", {}, h("div", { class: "em-row" }, chooser, h("h2", {}, tr("Exercise {number} of {count}", { number, count }))),
        marked("div", {}, task.statement), form, h("div", { role: "status" }, verdict)),
      h("div", {}, helps)));
    update();
    if (focused) document.getElementById(focused)?.focus();
  }

  addEventListener("hashchange", show);
  show();
  return { destroy: () => removeEventListener("hashchange", show) };
};
