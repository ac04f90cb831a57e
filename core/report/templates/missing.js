// Says so if the page was sent without its folder. A poster that fails sends no event.
const sample = document.querySelector("video[poster], img[src^='report_files']");
if (sample) {
  const trial = new Image();
  trial.addEventListener("error", () => (document.getElementById("pictureless").hidden = false));
  trial.src = sample.poster ?? sample.src;
}
