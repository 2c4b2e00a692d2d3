// Who is signed in, and inviting others.

/** @import { Link } from "../api.js" */
import { get, post } from "../api.js";
import { ask, button, showLink } from "../dialog.js";
import { add, redrawing } from "../dom.js";
import { counted } from "../words.js";
import { panel, row } from "../view.js";
import { fetcher } from "./parts.js";

/** @typedef {{ name: string, board: number | null, browsers: number }} SignedIn */

const REFRESH_MS = 2000;
const ADVICE = "It works once, for ten minutes.";

/** @param {number} board */
export async function inviteScreen(board) {
  /** @type {Link} */
  const link = await post("/sign-in", { name: `Board ${board}`, board });
  showLink(`The screen at board ${board}`, `Scan this with the table's tablet. It gets the players' buttons, and nothing else. ${ADVICE}`, link);
}

/** @param {Element} parent @returns {() => void} This stops it. */
export function peoplePanel(parent) {
  const box = panel(parent, "People and screens");
  const list = add(box, "ul", { class: "rows" });
  const actions = add(box, "div", { class: "actions" });
  const draw = redrawing(list, (/** @type {[{ name: string }, SignedIn[]]} */ [me, members]) => {
    for (const { name, board, browsers } of members) {
      const state = browsers > 0 ? `signed in on ${counted(browsers, "browser")}` : "invited";
      const line = row(list, { text: name === me.name ? `${name} (you)` : name, note: `${board ? `The screen at board ${board}` : "Arbiter"}, ${state}` });
      const signOut = () =>
        ask({
          title: `Sign ${name} out?`,
          lines: [`${name === me.name ? "You" : "They"} will need a new link to come back.`],
          confirm: "Sign out",
          isGrave: true,
          act: () => post("/sign-out", { name }).finally(refresh),
        });
      button(line, "Sign out", signOut).setAttribute("aria-label", `Sign out ${name}`);
    }
  });
  const refresh = fetcher(() => /** @type {Promise<Parameters<typeof draw>[0]>} */ (Promise.all([get("/me"), get("/sign-ins")])), draw, () => {});
  button(actions, "Invite an arbiter", () =>
    ask({
      title: "Invite an arbiter",
      lines: ["They will be able to do all that you can."],
      fields: [{ name: "name", label: "Their name", hint: "The games' logs show it beside what they do.", required: true }],
      confirm: "Make a link",
      act: async ({ name }) => showLink(`A link for ${name}`, `Let them scan this. ${ADVICE}`, await post("/sign-in", { name })),
    }),
  );
  button(actions, "Link a table's screen", () =>
    ask({
      title: "Link a table's screen",
      fields: [{ name: "board", label: "Board", type: "number", required: true }],
      confirm: "Make a link",
      act: ({ board }) => inviteScreen(Number(board)),
    }),
  );
  refresh();
  const timer = setInterval(refresh, REFRESH_MS);
  return () => clearInterval(timer);
}
