// Filling in the form: shortcuts, drafts, and sending it without losing it.
// The server decides what is asked and what is complete. This only follows what the page says.
"use strict";

const DRAFT_DELAY = 400; // milliseconds
const RETRY_DELAY = 5000;
const READING_DELAY = 300;

let form, current, digits, isSending, draftTimer, draftUnderWay, shownSince, shownPath, enterCountsFrom;

// Which question the keys go to

const steps = () => $$("[data-step]", form).filter(isShown);
const ownInputs = (step) => $$("[name^='answer:'], [name^='point:']", step);
const hasValue = (input) => (input.matches("[data-typed]") ? input.value.trim() !== "" : input.checked);
const question = () => current?.closest(".question");
const cantTell = (asked) => $("[value=unscorable]", asked);
const isTick = (input) => ["radio", "checkbox"].includes(input.type);
const isFlagged = () => Boolean($("[name=flag]:checked:not([value=''])", form));
const isAnswered = (step) => ownInputs(step).some(hasValue) || cantTell(step.closest(".question"))?.checked;

function goTo(step, { focus = true } = {}) {
  current?.classList.remove("current");
  [current, digits] = [step, ""];
  step?.classList.add("current");
  if (!focus || !step) return;
  // Where the questions stand below the work, scrolling to them would take the work off the screen.
  if (getComputedStyle(form).position === "sticky") step.scrollIntoView({ block: "nearest" });
  const typed = $("[data-typed]", step);
  if (typed && !step.matches("[data-optional]")) typed.focus();
  else if (form.contains(document.activeElement)) document.activeElement.blur();
}

function advance() {
  const all = steps();
  const later = all.slice(all.indexOf(current) + 1);
  goTo(later.find((step) => !isAnswered(step)) ?? later[0] ?? current);
}

// A copy of `Criterion.applies`, so that a question appears without waiting for the server.
function showWhatApplies() {
  for (const asked of $$("[data-when]", form)) {
    asked.hidden = !Object.entries(JSON.parse(asked.dataset.when)).every(([name, wanted]) => {
      const earlier = $$(".question", form).find((each) => each.dataset.criterion === name);
      return !earlier.hidden && ownInputs(earlier).some((input) => input.checked && wanted.includes(input.value));
    });
  }
}

function openAndFocus(details) {
  if (details) details.open = true;
  $("textarea, input:not([type=hidden])", details ?? form)?.focus();
}

function writeNote() {
  const note = $("[data-note]", question());
  if (note?.closest("details")) note.closest("details").open = true;
  note?.focus();
}

function lacksNote() {
  const note = $("[data-note]", question());
  const isDecided = $$("[data-step]", question()).filter(isShown).every(isAnswered);
  const isWanted = $("[data-needs-note]:checked", question()) || (note?.matches("[data-required]") && isDecided);
  return Boolean(note && isWanted && !note.value.trim());
}

function answered(input) {
  const asked = input.closest(".question");
  if (input.type === "checkbox" && input.checked) {
    // "None of these" and "can't tell" each stand alone.
    const isAlone = (box) => ["", "unscorable"].includes(box.value);
    for (const other of $$("[type=checkbox]", asked)) other.checked &&= other === input || !(isAlone(other) || isAlone(input));
  } else if (input.type !== "checkbox" && cantTell(asked)?.type === "checkbox") {
    cantTell(asked).checked = false;
  }
  if (asked.matches(".has-problem")) {
    asked.classList.remove("has-problem");
    $(".problem", asked).remove();
    if (!$(".has-problem", form)) tell("");
  }
  goTo(input.closest("[data-step]") ?? $("[data-step]", asked), { focus: false });
  showWhatApplies();
}

function choose(input) {
  input.checked = input.type === "radio" || !input.checked;
  input.dispatchEvent(new Event("input", { bubbles: true }));
  if (input.type === "checkbox" && input.value !== "unscorable") return;
  if (input.checked && lacksNote()) writeNote();
  else advance();
}

function pressDigit(key) {
  const typed = $("[data-typed]", current);
  if (typed) return typed.focus(), false; // the digit goes into the field
  // With ten options or more, a key may be the start of a longer one. Enter then ends it.
  const starting = (start) => $$("[data-key]", current).filter((input) => input.dataset.key.startsWith(start));
  digits = starting(digits + key).length ? digits + key : key;
  const found = starting(digits);
  if (found.length === 1 && found[0].dataset.key === digits) {
    digits = "";
    choose(found[0]);
  }
}

function erase() {
  if (!isAnswered(current)) goTo(steps()[steps().indexOf(current) - 1] ?? current);
  for (const input of [...ownInputs(current), cantTell(question())].filter(Boolean)) {
    if (input.matches("[data-typed]")) input.value = "";
    else input.checked = false;
  }
  showWhatApplies();
  keepDraft();
}

function pressEnter() {
  // Pressed twice by mistake, it would tick "None of these" on an item that nobody has read.
  if (performance.now() < enterCountsFrom) return;
  const pending = digits && $(`[data-key="${digits}"]`, current);
  digits = "";
  if (pending) return choose(pending);
  const none = current && $("[type=checkbox][value='']", current);
  if (none && !isFlagged() && !isAnswered(current) && !current.matches("[data-optional]")) none.click();
  if (current && !isFlagged() && isAnswered(current)) {
    if (lacksNote()) return writeNote();
    const waiting = steps().find((step) => !isAnswered(step) && !step.closest("[data-optional]"));
    if (waiting) return goTo(waiting);
  }
  form.requestSubmit($("[value=submit]", form));
}

// Notes on lines

function addLineRemark(place, quote) {
  const remark = $("#line-remark").content.firstElementChild.cloneNode(true);
  $("[name=line-place]", remark).value = place;
  $("blockquote", remark).textContent = quote;
  $("#line-remark-list").append(remark);
  $("#line-remarks").open = true;
  return remark;
}

function noteLines(field = "line-note") {
  if (!$("#line-remark")) return;
  const rows = chosenRows();
  if (!rows.length) return tell("First select some text in the work, or click a line. The keys j and k also pick one.");
  const { title, side } = rows[0].closest(".lines").dataset;
  const place = [title, side, Number(rows[0].dataset.line), Number(rows.at(-1).dataset.line)];
  const remark = addLineRemark(JSON.stringify(place), rows.slice(0, 3).map((row) => row.lastElementChild.textContent).join("\n"));
  getSelection().removeAllRanges();
  putCursor(null);
  markNotedLines();
  $(`[name=${field}]`, remark).focus();
}

// Drafts. One is kept in this browser until the server has it.

const address = () => form.getAttribute("action");
const field = (name) => $(`[name="${name}"]`, form);
const draftName = () => `draft ${field("form-key").value.slice(0, 12)} ${address()} ${field("version").value}`;
const editable = () => $$("input:not([type=hidden], [data-setting]), textarea", form);

function countTime() {
  const seconds = field("seconds");
  if (seconds && shownSince) seconds.value = (Number(seconds.value) + (performance.now() - shownSince) / 1000).toFixed(2);
  shownSince = document.hidden || isSending ? 0 : performance.now();
}

function fieldsFor(action) {
  countTime();
  return new URLSearchParams([...new FormData(form), ["action", action]]);
}

function keepDraft() {
  const remarks = $$("#line-remark-list .line-remark").map((each) => [$("input", each).value, $("blockquote", each).textContent]);
  const values = editable().map((input) => [input.name, input.value, isTick(input) ? input.checked : null]);
  stored(draftName(), { remarks, values });
  enterCountsFrom = 0;
  $("#saved").textContent = "";
  clearTimeout(draftTimer);
  draftTimer = setTimeout(sendDraft, DRAFT_DELAY);
}

function restoreDraft({ remarks, values }) {
  $("#line-remark-list")?.replaceChildren();
  for (const [place, quote] of remarks) addLineRemark(place, quote);
  for (const input of editable()) {
    const at = values.findIndex(([name, value, ticked]) => name === input.name && (isTick(input) ? value === input.value : ticked === null));
    if (at < 0) continue;
    const [[, value, ticked]] = values.splice(at, 1);
    if (isTick(input)) input.checked = ticked;
    else input.value = value;
    if (!isTick(input) && value && input.closest("details")) input.closest("details").open = true;
  }
}

function sendDraft() {
  const [sent, name, body, target] = [form, draftName(), fieldsFor("draft"), address()];
  const kept = JSON.stringify(stored(name));
  clearTimeout(draftTimer);
  draftTimer = null;
  // One after another, so that an older draft cannot overtake a newer one.
  draftUnderWay = Promise.resolve(draftUnderWay).then(async () => {
    const status = await fetch(target, { method: "POST", body }).then((response) => response.status, () => 0);
    const outcome = { 204: "Draft saved", 409: "This item has changed since the page was opened." }[status];
    if (outcome && JSON.stringify(stored(name)) === kept) stored(name, null);
    if (form !== sent || draftTimer || isSending) return;
    $("#saved").textContent = outcome ?? "The server did not take the draft. It is kept in this browser.";
    if (!outcome) draftTimer = setTimeout(sendDraft, RETRY_DELAY);
  });
}

// Sending

function tell(words) {
  $("#alert").textContent = words;
  if (words) $("#alert").scrollIntoView({ block: "nearest" });
}

async function send(action) {
  const unseen = action === "submit" && !isFlagged() && unseenWork();
  if (unseen) {
    $("#alert").textContent = "Not submitted yet. You had not seen this part of the work. Read it, then submit.";
    return unseen.closest(".column").scrollIntoView();
  }
  isSending = true;
  const [body, name] = [fieldsFor(action), draftName()];
  clearTimeout(draftTimer);
  draftTimer = null;
  $("#saved").textContent = "Saving…";
  try {
    await draftUnderWay;
    const response = await fetch(address(), { method: "POST", body });
    if (response.status === 413) throw new Error("The notes are too long.");
    const page = parsePage(await response.text());
    // A redirect comes only after a save, even if the next page then fails.
    if (!response.ok && !response.redirected && !$("form#answers", page)) throw new Error($("[role=alert]", page)?.textContent ?? "");
    stored(name, null);
    show(page, response);
  } catch (error) {
    const why = error instanceof TypeError || !error.message ? "The server could not be reached." : error.message;
    isSending = false;
    countTime();
    keepDraft();
    tell(`Not saved. ${why} Your answers are still here: try again.`);
  }
}

// The next page takes this one's place at once, so that no key can fall between the two.
function show(page, response) {
  document.title = page.title;
  if (response.redirected || response.status === 409) {
    history[response.url === location.href ? "replaceState" : "pushState"](null, "", response.url);
    document.body.replaceWith(page.body);
    scrollTo(0, 0);
    enterCountsFrom = performance.now() + READING_DELAY;
    startReading();
    $("h1").focus();
  } else {
    $("#answers").replaceWith($("#answers", page));
    markNotedLines();
    applySettings();
    $("#answers").scrollIntoView({ block: "nearest" });
  }
  startAnswering();
}

function startAnswering() {
  [form, current, isSending, shownSince, draftTimer] = [$("form#answers"), null, false, 0, null];
  shownPath = location.pathname;
  if (!form) return;
  const draft = stored(draftName());
  if (draft) restoreDraft(draft);
  // A page that came back with an alert holds answers that the server may not have.
  if (draft || form.matches("[data-unsaved]")) keepDraft();
  showWhatApplies();
  markNotedLines();
  countTime();
  const wrong = $(".has-problem", form);
  const waiting = steps().filter((step) => !wrong || wrong.contains(step));
  goTo(waiting.find((step) => !isAnswered(step)) ?? waiting[0], { focus: Boolean(wrong) });
  if (wrong && current && isAnswered(current) && lacksNote()) writeNote();
}

const KEYS = {
  Enter: pressEnter,
  Backspace: erase,
  J: () => goTo(steps()[steps().indexOf(current) + 1] ?? current),
  K: () => goTo(steps()[steps().indexOf(current) - 1] ?? current),
  x: () => cantTell(question()) && choose(cantTell(question())),
  c: writeNote, // unless the page gives the key to something else
  C: writeNote,
  a: () => noteLines(),
  A: () => noteLines("line-tag"),
};

function pressInField(event) {
  const { key, target } = event;
  if (key === "Escape") return target.blur();
  if (key !== "Enter" || event.shiftKey || !form?.contains(target)) return;
  const isPartOfAnswer = target.matches("[data-note], input[data-typed]");
  if (target.matches("textarea") && !isPartOfAnswer && !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  target.blur();
  if ((isPartOfAnswer || event.ctrlKey || event.metaKey) && !event.repeat) pressEnter();
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if ($("dialog[open]") || event.isComposing) return;
  if (isSending && form && key.length === 1 && !event.ctrlKey && !event.metaKey) return event.preventDefault();
  if (target.matches("textarea, input:not([type=radio], [type=checkbox])")) return pressInField(event);
  if (event.ctrlKey || event.metaKey || event.altKey || document.documentElement.matches(".no-shortcuts")) return;
  if (key === "j" || key === "k") return moveCursor(key === "j" ? 1 : -1);
  if (key === "Enter" && target.matches("a, button, summary")) return;
  const control = $$("[data-shortcut]").find((each) => each.dataset.shortcut === key && isShown(each));
  const act = control ? () => (control.matches("summary") ? openAndFocus(control.parentElement) : control.click())
    : !current ? null : /^\d$/.test(key) ? () => pressDigit(key) : Object.hasOwn(KEYS, key) && KEYS[key];
  if (!act) return;
  // A held key must not answer items that nobody has read.
  if (event.repeat || isSending || act() !== false) event.preventDefault();
});

document.addEventListener("input", ({ target }) => {
  if (!form?.contains(target) || target.dataset.setting) return;
  if (target.matches("[name^='answer:'], [name^='point:']")) answered(target);
  const note = target.matches("[data-needs-note]:checked") && $("details.note", target.closest(".question"));
  if (note) note.open = true;
  keepDraft();
});

document.addEventListener("focusin", ({ target }) => {
  const step = form?.contains(target) && target.closest("[data-step]");
  if (step && step !== current) goTo(step, { focus: false });
});

document.addEventListener("click", ({ target }) => {
  const wanted = target.closest("[data-do]")?.dataset.do;
  if (wanted === "note-lines") noteLines();
  if (wanted === "go-back") history.back();
  if (wanted === "remove") {
    target.closest(".line-remark").remove();
    markNotedLines();
    keepDraft();
  }
});

document.addEventListener("submit", (event) => {
  if (event.target !== form) return;
  event.preventDefault();
  if (!isSending) send(event.submitter?.value ?? "submit");
});

document.addEventListener("visibilitychange", () => {
  if (!form) return;
  countTime();
  if (document.hidden && draftTimer) navigator.sendBeacon(address(), fieldsFor("draft"));
});

// The address was changed by `show`, so going back has no page of its own to return to.
addEventListener("popstate", () => location.pathname !== shownPath && location.reload());

startAnswering();
