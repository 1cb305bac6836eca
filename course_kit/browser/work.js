// Looks after the work in the browser's storage: updates it, saves it as a file, and brings it back.
// upkeep.py does each of those, with the same code as the installed course.
function keepWork(app, config, { Dialog, showDialog }, plainGet, opened) {
  const { contents, kernels } = app.serviceManager;
  const { words } = config;
  let versions = {}; // of each of the course's notebooks, by its path
  const tell = (body) => body && showDialog({ title: words.yourWork, body, buttons: [Dialog.okButton()] });
  const toBase64 = (blob) =>
    new Promise((resolve) => {
      const reader = Object.assign(new FileReader(), { onload: () => resolve(reader.result.split(",")[1] ?? "") });
      reader.readAsDataURL(blob);
    });
  const settled = (request) =>
    new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });

  // Only what the learner has saved is in storage. The site sends the rest.
  async function stored(name = config.storage) {
    if (!(await indexedDB.databases()).some((each) => each.name === name)) return [];
    const base = await settled(indexedDB.open(name));
    const has = base.objectStoreNames.contains("files");
    const files = has ? await settled(base.transaction("files").objectStore("files").getAll()) : [];
    base.close();
    return files.filter((each) => each.type !== "directory");
  }

  async function inPython(request) {
    const asked = { ...request, site: config.site, notebooks: Object.keys(versions) };
    const code = `from course_kit.browser.upkeep import answer\nanswer("${await toBase64(new Blob([JSON.stringify(asked)]))}")`;
    await app.serviceManager.ready;
    const kernel = await kernels.startNew({ name: "python" });
    try {
      let printed = "";
      const running = kernel.requestExecute({ code, store_history: false });
      running.onIOPub = ({ content }) => {
        printed += content.name === "stdout" ? content.text : "";
        if (content.ename) printed = JSON.stringify({ error: `${content.ename}: ${content.evalue}` });
        if (content.name === "stderr") printed = JSON.stringify({ error: content.text });
      };
      await running.done;
      const { said, error } = JSON.parse(printed);
      if (error) throw new Error(error);
      return said;
    } finally {
      void kernel.shutdown();
    }
  }

  const documents = () => [...app.shell.widgets("main")].map((each) => each.context).filter((each) => each?.isReady);
  const saveOpen = () => Promise.all(documents().map((each) => each.model.dirty && each.save()));
  const reloadOpen = () => Promise.all(documents().map((each) => each.revert()));

  const bytesOf = ({ format, content }) =>
    format === "base64" ? content : toBase64(new Blob([format === "json" ? JSON.stringify(content) : content]));

  async function bringUpToDate() {
    const said = [];
    // Not among the page's settings, which a browser may keep for days.
    versions = await (await fetch(`${config.site}versions.json`, { cache: "no-cache" })).json();
    // Release 92b8d9f had a storage for each language. The old one is read once, and left as it is.
    for (const name of config.earlierStorages.filter((each) => !localStorage.getItem(each))) {
      const files = await Promise.all((await stored(name)).map(async (each) => [each.path, await bytesOf(each)]));
      if (files.length) said.push(await inPython({ kind: "bring", files: Object.fromEntries(files) }));
      localStorage.setItem(name, "read");
    }
    const isStale = ({ path, content }) =>
      path in versions && content?.metadata?.course?.version !== versions[path];
    const names = (await stored()).filter(isStale).map((each) => each.path);
    if (names.length) said.push(await inPython({ kind: "update", names }));
    return said.join(" ").trim();
  }

  // No notebook opens before that is done. Two tabs may do it at once, and get the same result.
  const upToDate = bringUpToDate().catch((error) => `${words.notUpdated} ${error.message}`);
  contents.get = async (path, options) => {
    if (path.endsWith(".ipynb")) await upToDate;
    return plainGet(path, options);
  };

  async function bringBack(request) {
    await upToDate;
    await saveOpen();
    const said = await inPython({ kind: "bring", ...request });
    await reloadOpen();
    return said;
  }

  // An upload over a notebook is brought back like any other work, so that it overwrites nothing.
  const save = contents.save.bind(contents);
  const chunks = new Map();
  contents.save = async (path, model) => {
    const isUpload = model?.format === "base64" && model.name && path.endsWith(".ipynb");
    if (!isUpload) return save(path, model);
    const parts = [...(model.chunk > 1 || model.chunk === -1 ? chunks.get(path) : []), atob(model.content)];
    chunks.set(path, parts);
    if (model.chunk > 0) return { ...model, path };
    chunks.delete(path);
    const said = await bringBack({ files: { [path]: btoa(parts.join("")) } });
    if (path in versions) void tell(said);
    return plainGet(path, { content: false });
  };

  const SAVED = `${config.storage} saved as a file`;
  const buttons = [
    ["course-kept", () => app.commands.execute("docmanager:open", { path: "README.md", factory: "Markdown Preview" })],
    ["course-save", saveAll, words.save],
    ["course-bring", () => chooser.click(), words.bring],
  ].map(([id, act, textContent]) => Object.assign(document.createElement("button"), { id, textContent, onclick: act }));
  const [note, saver, bringer] = buttons;
  const chooser = Object.assign(document.createElement("input"), { type: "file", accept: ".zip", hidden: true });

  function showWhenSaved() {
    const when = localStorage.getItem(SAVED);
    const shown = when && new Date(when).toLocaleString(config.locale, { dateStyle: "medium", timeStyle: "short" });
    note.title = note.textContent = when ? words.lastSaved.replace("{when}", shown) : words.neverSaved;
  }

  async function busy(button, work) {
    const label = button.textContent;
    Object.assign(button, { disabled: true, textContent: words.wait });
    void tell(await work().catch((error) => error.message));
    Object.assign(button, { disabled: false, textContent: label });
  }

  function saveAll() {
    return busy(saver, async () => {
      await saveOpen();
      await inPython({ kind: "save", names: (await stored()).map((each) => each.path) });
      localStorage.setItem(SAVED, new Date().toISOString());
      showWhenSaved();
    });
  }

  chooser.onchange = () =>
    busy(bringer, async () => {
      const [file] = chooser.files;
      const zip = await toBase64(file);
      chooser.value = "";
      return bringBack({ zip, title: file.name });
    });

  // Asked once there is work to keep, since Firefox puts the question to the learner.
  contents.fileChanged.connect(function ask() {
    contents.fileChanged.disconnect(ask);
    void navigator.storage?.persist?.();
  });

  app.restored.then(async () => {
    for (const button of buttons) {
      button.style.cssText = `padding: 0 8px; border: 0; background: none; cursor: pointer; white-space: nowrap;
        font: var(--jp-ui-font-size1) var(--jp-ui-font-family); color: var(--jp-content-link-color)`;
    }
    note.style.cssText += "margin-left: auto; overflow: hidden; text-overflow: ellipsis; color: var(--jp-ui-font-color2)";
    showWhenSaved();
    document.getElementById("jp-top-panel").append(...buttons, chooser);
    // A dialog takes the focus, and gives it back to the tab that had it. That must be the linked one.
    await opened.then((tab) => tab?.context?.ready).catch(() => {});
    const said = await upToDate;
    setTimeout(() => tell(said), 300);
  });
}
