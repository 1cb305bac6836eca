// JupyterLite's kernel imports this in place of Pyodide. It gives back a Python that has the course.
import { loadPyodide as loadPlainPyodide } from "./pyodide.js";
import createPyodideModule from "./pyodide.asm.js";

const [SIGINT, SIGALRM] = [2, 14];
const LOOK = 300; // milliseconds between two looks at the stop button
const AGAIN = 50; // milliseconds until an alarm rings again, so that `finally` blocks can run
const beside = (name) => new URL(name, import.meta.url).href;

// What a zip has under unpack/ is unpacked. Python imports the rest from the zip itself.
const INSTALL = `
import os, site, sys, zipimport

def place_of(name):
    return f"{site.getsitepackages()[0]}/{name}.zip"

def install(name, content):
    with open(place_of(name), "wb") as file:
        file.write(content)
    archive = zipimport.zipimporter(place_of(name))
    for path in archive._get_files():
        if path.startswith("unpack/") and not path.endswith("/"):
            target = site.getsitepackages()[0] + path.removeprefix("unpack")
            os.makedirs(os.path.dirname(target), exist_ok=True)
            with open(target, "wb") as file:
                file.write(archive.get_data(path))

sys.path.append(place_of("start"))
`;

function isRevoked(address) {
  const request = new XMLHttpRequest();
  request.open("GET", address, false);
  try {
    request.send();
  } catch {
    return true;
  }
  return request.status !== 200;
}

// `packages` is dropped: it names what the kernel would install, and start.zip has that.
export async function loadPyodide({ packages, ...options }) {
  // "no-cache" asks whether the copy is current, so that an update of the site arrives at once.
  const load = async (name) => (await fetch(beside(name), { cache: "no-cache" })).arrayBuffer();
  const zips = { start: load("start.zip"), course: load("course.zip") };
  const pyodide = await loadPlainPyodide({
    ...options,
    indexURL: beside("."),
    createPyodideModule,
    env: { PYTHONHASHSEED: "0" }, // as for run_python and grading on a laptop
  });
  const globals = pyodide.toPy({});
  pyodide.runPython(INSTALL, { globals });
  const install = globals.get("install");
  for (const [name, zip] of Object.entries(zips)) install(name, pyodide.toPy(new Uint8Array(await zip)));

  // While it runs, Python keeps reading a signal's number from this "buffer". A real one would have
  // to be shared with the page, which needs special headers. Ours looks at the clock, and now and
  // then at the address of a blob, which the page revokes when the stop button is pressed.
  let [alarmAt, lookAt, stopAddress] = [Infinity, Infinity, ""];
  pyodide.setInterruptBuffer({
    get 0() {
      const now = performance.now();
      if (stopAddress && now > lookAt) {
        lookAt = now + LOOK;
        if (isRevoked(stopAddress)) return SIGINT;
      }
      if (now < alarmAt) return 0;
      alarmAt = now + AGAIN;
      return SIGALRM;
    },
    set 0(_) {},
  });

  pyodide.registerJsModule("course_page", {
    beside,
    install,
    place_of: globals.get("place_of"),

    // Sends JSON to page.js, and promises its answer.
    ask(request) {
      const { port1, port2 } = new MessageChannel();
      postMessage({ coursePage: request }, [port2]);
      return new Promise((resolve) => (port1.onmessage = ({ data }) => (port1.close(), resolve(data))));
    },

    // Shows Jupyter's own box for input(). page.js hears what is typed into it.
    show_input(prompt, password, header) {
      const content = { prompt, password };
      postMessage({ _kernelMessage: { type: "input_request", content, parentHeader: JSON.parse(header) } });
    },

    // An import cannot wait for a promise in every browser, so this request blocks.
    get(url, isOurs) {
      const request = new XMLHttpRequest();
      request.open("GET", url, false);
      request.responseType = "arraybuffer";
      if (isOurs) request.setRequestHeader("Cache-Control", "max-age=0");
      request.send();
      if (request.status !== 200) throw new Error(`HTTP ${request.status}`);
      return request.response;
    },

    set_alarm(seconds) {
      alarmAt = performance.now() + 1000 * seconds;
    },

    watch_stop_button(address) {
      [stopAddress, lookAt] = [address, performance.now() + LOOK];
    },
  });
  // A worker's stack is small, so the two deep imports are not nested, and get a stack of their own.
  const start = "import pyodide_kernel; from course_kit.browser.kernel import start; start()";
  await pyodide.runPythonAsync(start, { globals });
  return pyodide;
}
