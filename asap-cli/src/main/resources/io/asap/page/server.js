// Asks a server for its plan and for what it measures. The token lives in this variable alone: it
// is in no address, cookie or storage, so no other page can use it.

const PROGRESS_MILLIS = 500;
const REFRESH_MILLIS = 3000;

let token;
let shownPlan;
let wantsPlan = true;
let nextLook;

class Denied extends Error {}

async function ask(route) {
  const response = await fetch(route, {headers: token ? {Authorization: `Bearer ${token}`} : {}});
  if (response.status === 401) throw new Denied();
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return {body, status: response.status, id: response.headers.get('X-Asap-Plan')};
}

async function lookAtPlan() {
  const {body, status, id} = await ask('page/plan');
  if (status === 202) return showProgress(body.progress);
  shownPlan = id;
  wantsPlan = false;
  showPlan(body);
}

/** A reader is not taken away from a plan, unless there was nothing in it to read. */
async function look() {
  clearTimeout(nextLook);
  let pause = REFRESH_MILLIS;
  try {
    const {body: measured} = await ask('page/measured');
    byId('sign-in').hidden = true;
    wantsPlan ||= measured.plan !== shownPlan && planned.length === 0;
    byId('changed').hidden = wantsPlan || measured.plan === shownPlan;
    if (wantsPlan) await lookAtPlan();
    showMeasured(measured);
    byId('trouble').hidden = true;
    if (wantsPlan) pause = PROGRESS_MILLIS;
  } catch (fault) {
    if (fault instanceof Denied) return askForToken();
    byId('trouble').textContent = `No news from the server: ${fault.message}.`;
    byId('trouble').hidden = false;
  }
  clearTimeout(nextLook);
  nextLook = setTimeout(look, pause);
}

function askForToken() {
  byId('denied').hidden = token === undefined;
  byId('sign-in').hidden = false;
  byId('token').focus();
  token = undefined;
}

function signIn(event) {
  event.preventDefault();
  token = byId('token').value.trim();
  byId('token').value = '';
  // No header could carry anything else.
  return /^[ -~]+$/.test(token) ? look() : askForToken();
}

function followServer() {
  byId('sign-in').onsubmit = signIn;
  byId('renew').onclick = () => {
    wantsPlan = true;
    look();
  };
  look();
}
