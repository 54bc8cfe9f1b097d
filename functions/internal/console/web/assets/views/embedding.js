import { url } from "../lib/api.js";
import { boardConfig } from "../lib/catalog.js";
import { fill, h } from "../lib/dom.js";
import { periodName, segmentName } from "../lib/format.js";
import { links } from "../lib/links.js";
import { storedKey } from "../lib/session.js";
import { check, field, input, select } from "../parts/forms.js";
import { card, heading, problem } from "../parts/page.js";

/** Builds the address of a board's read-only page. @type {View} */
export async function embeddingView(visit) {
  const { name, query, admin } = visit;
  const kinds = (await boardConfig(visit)).periods ?? [];
  const segment = query.get("segment");
  const title = input({ name: "title", placeholder: name });
  const limit = input({ name: "limit", type: "number", min: 1, max: 100, value: 10 });
  const period = select(
    { name: "period" },
    [
      ["", "The board's default"],
      ...kinds.map((kind) => [kind, kind === "all" ? periodName(kind) : `Current ${kind} period`]),
    ],
    query.get("period"),
  );
  const theme = select({ name: "theme" }, [
    ["", "The viewer's"],
    ["light", "Light"],
    ["dark", "Dark"],
  ]);
  const transparent = input({ name: "transparent", type: "checkbox" });
  const key = input({ name: "key" });
  const address = h("textarea", { id: "address", readonly: true, rows: 2, onfocus: () => address.select() });
  const snippet = h("textarea", { readonly: true, rows: 4, onfocus: () => snippet.select() });
  const [warning, preview] = [h("div", { class: "outcome" }), h("div", { class: "backdrop" })];

  function update() {
    const isAdminKey = admin && key.value !== "" && key.value.trim() === storedKey();
    fill(warning, isAdminKey && problem("That is your admin key, so it is left out. Use a read key."));
    const options = {
      title: title.value,
      limit: limit.value,
      period: period.value,
      segment,
      theme: theme.value,
      background: transparent.checked ? "transparent" : "",
    };
    const fragment = key.value && !isAdminKey ? `#key=${encodeURIComponent(key.value.trim())}` : "";
    address.value = location.origin + url(`/embed/${encodeURIComponent(name)}`, options) + fragment;
    const frame = h("iframe", {
      src: address.value,
      title: "Leaderboard",
      width: 400,
      height: 76 + 42 * Number(limit.value || 10),
      frameborder: 0,
    });
    snippet.value = frame.outerHTML;
    fill(preview, frame);
  }
  update();

  return [
    heading(`Embed ${name}`, {
      parent: [name, links.board(name)],
      about: "A live, read-only page for your site, or for a browser source in streaming software.",
    }),
    h(
      "div",
      { class: "columns even" },
      h(
        "div",
        { class: "stack" },
        card(
          "Options",
          h(
            "div",
            { class: "fields body", onchange: update },
            field("Title", title),
            field("Rows", limit),
            field("Period", period, segment && `Only ${segmentName(segment)}.`),
            field("Theme", theme),
            field("Read key", key, "Not needed if reading is public. Whoever has the address can see it."),
            check("Transparent background", transparent),
            warning,
          ),
        ),
        card("Use it", h("div", { class: "stack body" }, field("Address", address), field("HTML", snippet))),
      ),
      card("Preview", preview),
    ),
  ];
}
