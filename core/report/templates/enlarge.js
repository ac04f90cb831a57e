// A click on a picture shows it large, and the next click closes it.
const enlarged = document.getElementById("enlarged");
enlarged.addEventListener("click", () => enlarged.close());
for (const link of document.querySelectorAll("a.enlarge")) {
  link.addEventListener("click", (click) => {
    click.preventDefault();
    const [picture, caption] = [link.firstElementChild, link.nextElementSibling];
    enlarged.replaceChildren(picture.cloneNode(), caption.cloneNode(true));
    enlarged.showModal();
  });
}
