// The threshold slider, keyboard stepping, and jumps from the timeline.
const cards = [...document.querySelectorAll(".event")];
const marks = [...document.querySelectorAll(".mark")];
const slider = document.getElementById("threshold");

function filter() {
  const least = Number(slider.value) - 1e-9;
  const under = (element) => Number(element.dataset.score) < least;
  for (const element of [...cards, ...marks]) element.toggleAttribute("hidden", under(element));
  document.getElementById("least").textContent = Number(slider.value).toPrecision(3);
  document.getElementById("count").textContent = cards.filter((card) => !card.hidden).length;
}

// Loading a clip anew brings back its poster, which has the box drawn in.
function stopOthers(card) {
  for (const video of document.querySelectorAll(".event video")) {
    if (card.contains(video) || (video.paused && !video.controls)) continue;
    video.controls = false;
    video.load();
  }
}

function visit(card) {
  stopOthers(card);
  card.focus();
  card.scrollIntoView({ block: "nearest" });
  card.querySelector("video")?.play().catch(() => {});
}

slider.addEventListener("input", filter);
// After Back, the browser restores the slider once the page is shown, and sends no event.
addEventListener("pageshow", () => setTimeout(filter));
for (const video of document.querySelectorAll(".event video")) {
  // The controls would hide the thumbnail, so they appear once the clip plays.
  video.addEventListener("play", () => {
    stopOthers(video.closest(".event"));
    video.controls = true;
  });
  video.addEventListener("click", (click) => {
    if (video.controls) return;
    click.preventDefault();
    visit(video.closest(".event"));
  });
}
for (const mark of marks) mark.addEventListener("click", () => visit(cards[mark.dataset.index]));
document.addEventListener("keydown", (press) => {
  const step = { j: 1, ArrowRight: 1, k: -1, ArrowLeft: -1 }[press.key];
  const sliding = press.target === slider && press.key.startsWith("Arrow");
  if (!step || sliding || press.altKey || press.ctrlKey || press.metaKey) return;
  const shown = cards.filter((card) => !card.hidden);
  const next = shown[Math.max(0, shown.indexOf(document.activeElement.closest(".event")) + step)];
  if (next) visit(next);
  press.preventDefault();
});
