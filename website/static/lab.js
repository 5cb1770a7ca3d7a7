// Shows the frame for the sliders' positions. The old one is faded until the new one has arrived.
for (const lab of document.querySelectorAll(".lab")) {
  const sliders = [...lab.querySelectorAll("input")];
  const image = lab.querySelector("img");
  const status = lab.querySelector("[role=status]");
  const captions = JSON.parse(lab.dataset.captions);
  const wanted = () => sliders.map((slider) => slider.value).join("-");

  async function follow() {
    for (const slider of sliders) {
      const value = JSON.parse(slider.dataset.values)[slider.value];
      slider.nextElementSibling.textContent = value;
      slider.setAttribute("aria-valuetext", value);
    }
    const name = wanted();
    const next = Object.assign(new Image(), { src: `${lab.dataset.folder}/${name}.webp` });
    lab.classList.add("waiting");
    const arrived = await next.decode().then(() => true, () => false);
    if (name !== wanted()) return; // a later move has taken over
    if (arrived) image.src = next.src;
    status.textContent = arrived ? captions[name] : "This picture could not be loaded.";
    lab.classList.toggle("waiting", !arrived);
  }

  lab.addEventListener("input", follow);
  window.addEventListener("pageshow", follow); // going back restores the sliders' positions
}
