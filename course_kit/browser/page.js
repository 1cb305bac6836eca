// A JupyterLab extension. It answers the kernel's requests. The site's build puts work.js before it.
(() => {
  const WIDGET_VIEW = "application/vnd.jupyter.widget-view+json";
  const STOP_COMMANDS = ["notebook:interrupt-kernel", "kernelmenu:interrupt", "console:interrupt-kernel"];

  // JupyterLite would open this too, but on a slow link it loses a race with the last visit's tabs.
  const address = new URL(location);
  const linked = address.searchParams.get("path");
  address.searchParams.delete("path");
  history.replaceState(null, "", address);

  const config = JSON.parse(document.getElementById("jupyter-config-data").textContent).coursePage;

  const plainFetch = window.fetch.bind(window);
  window.fetch = async (url, options) => {
    // JupyterLite also asks the site what is in a folder that the learner has made.
    const [, above, name] = /^(.*\/api\/contents\/(?:.+\/)?)([^/]+)\/all\.json$/.exec(url) ?? [];
    if (name) {
      const { content } = await (await fetch(`${above}all.json`)).json();
      if (!content.some((each) => each.name === decodeURI(name))) return Response.json({ content: [] });
    }
    // A plain file host lets a browser keep a file for days. Ask each time, so that an update shows.
    const isCourse = /\/(api\/contents|files)\//.test(url);
    return plainFetch(url, isCourse ? { ...options, cache: "no-cache" } : options);
  };

  function activate(app, logs, apputils) {
    const { contents, sessions } = app.serviceManager;
    const { words } = config;
    const plainGet = contents.get.bind(contents);
    const watched = new Map(); // for each kernel's client, the address that its running cell watches

    // Every file and folder, with the time of its last change. It is listed again after a change.
    let listing = null;
    const forget = () => (listing = null);
    contents.fileChanged.connect(forget);
    addEventListener("focus", forget); // another tab may have saved something
    async function list(folder = "") {
      const { content } = await plainGet(folder, { content: true });
      const below = await Promise.all(
        content.map((each) => (each.type === "directory" ? list(each.path) : [])),
      );
      return [...content, ...below.flat()];
    }

    async function read({ path, type, last_modified: stamp }) {
      if (type === "directory") return { path, stamp: "", format: "folder" };
      const { format, content } = await plainGet(path, { content: true });
      return { path, stamp, format, content: format === "json" ? JSON.stringify(content) : content };
    }

    const contextOf = (client) =>
      [...app.shell.widgets("main")]
        .map((widget) => widget.sessionContext)
        .find((context) => context?.session?.kernel?.clientId === client);

    const answers = {
      async read({ client, stamps }) {
        const all = await (listing ??= list());
        const stampOf = (each) => (each.type === "directory" ? "" : each.last_modified);
        const changed = all.filter((each) => stamps[each.path] !== stampOf(each));
        // A file that the site fails to send is asked for again before the next cell.
        const arrived = await Promise.all(changed.map((each) => read(each).catch(() => null)));
        return {
          notebook: contextOf(client)?.path ?? "",
          paths: all.map((each) => each.path),
          changed: arrived.filter(Boolean),
        };
      },

      async write({ changed, removed }) {
        const stamps = {};
        for (const path of removed) await contents.delete(path);
        for (const { path, format, content } of changed) {
          const isFolder = format === "folder";
          const model = isFolder ? { type: "directory", format: "json" } : { type: "file", format, content };
          try {
            if (path.endsWith(".ipynb")) Object.assign(model, { content: JSON.parse(content), format: "json" });
          } catch {} // a damaged notebook is kept as text
          const saved = await contents.save(path, model);
          stamps[path] = isFolder ? "" : saved.last_modified;
        }
        return stamps;
      },

      watch({ client, isOver }) {
        URL.revokeObjectURL(watched.get(client));
        watched.set(client, isOver ? "" : URL.createObjectURL(new Blob([" "])));
        return watched.get(client);
      },

      download({ name, content }) {
        const bytes = Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0));
        const href = URL.createObjectURL(new Blob([bytes]));
        Object.assign(document.createElement("a"), { href, download: name }).click();
      },

      typed({ client }) {
        const { anyMessage } = contextOf(client).session.kernel;
        return new Promise((resolve) => {
          anyMessage.connect(function hear(_, { msg }) {
            if (msg.header.msg_type !== "input_reply") return;
            anyMessage.disconnect(hear);
            resolve(msg.content.value);
          });
        });
      },
    };

    // A kernel is a worker. Listening to it directly keeps a key from every other tab.
    window.Worker = class extends Worker {
      constructor(...given) {
        super(...given);
        this.addEventListener("message", async ({ data, ports }) => {
          if (!data?.coursePage) return;
          const request = JSON.parse(data.coursePage);
          try {
            ports[0].postMessage(JSON.stringify({ answer: (await answers[request.kind](request)) ?? null }));
          } catch (error) {
            forget();
            ports[0].postMessage(JSON.stringify({ error: String(error) }));
          }
        });
      }
    };

    // JupyterLite warns that, with no service worker, Python cannot see the files. Here it can.
    const getLogger = logs.getLogger.bind(logs);
    logs.getLogger = (source) => {
      const logger = getLogger(source);
      const { log } = Object.getPrototypeOf(logger);
      logger.log = (entry) => /will NOT be synced/.test(entry.data) || log.call(logger, entry);
      return logger;
    };

    // A saved widget points at a kernel that has gone, and would show as an error.
    const save = contents.save.bind(contents);
    contents.save = (path, model) => {
      if (model?.content?.cells) {
        model = structuredClone(model);
        for (const output of model.content.cells.flatMap((cell) => cell.outputs ?? [])) {
          delete output.data?.[WIDGET_VIEW];
        }
      }
      return save(path, model);
    };

    // A lesson, its exercises and their solutions have one file name, and JupyterLite would take
    // them for one session. The path is unique, and JupyterLab puts the name back afterwards.
    const startNew = sessions.startNew.bind(sessions);
    sessions.startNew = (model, options) => startNew({ ...model, name: model.path }, options);

    // Their tabs need telling apart too. A tab's tooltip has the folder.
    const style = document.head.appendChild(document.createElement("style"));
    for (const [folder, label] of Object.entries(config.tabs)) {
      const tab = `.lm-TabBar-tab[title*="${folder}/"] .lm-TabBar-tabLabel::before`;
      style.append(`${tab} { content: ${JSON.stringify(label)}; font-weight: 600; }`);
    }

    // The stop button revokes the address that a running cell watches. A cell that still goes on
    // is inside one long call into C, or has caught the interrupt.
    app.commands.commandExecuted.connect((_, { id }) => {
      const context = app.shell.currentWidget?.sessionContext;
      const client = context?.session?.kernel?.clientId;
      const address = watched.get(client);
      if (!STOP_COMMANDS.includes(id) || !address) return;
      URL.revokeObjectURL(address);
      setTimeout(async () => {
        if (watched.get(client) !== address) return;
        const { Dialog, showDialog } = apputils;
        const buttons = [Dialog.cancelButton({ label: words.goOn }), Dialog.warnButton({ label: words.restart })];
        const { button } = await showDialog({ title: words.stillRunning, body: words.restartAdvice, buttons });
        if (button.accept) await context.restartKernel();
      }, 3000);
    });

    const opened = app.restored.then(() => linked && app.commands.execute("docmanager:open", { path: linked }));
    keepWork(app, config, apputils, plainGet, opened);
  }

  // The shape in which JupyterLab loads an extension. Written out, it needs no JavaScript build.
  let shared;
  (window._JUPYTERLAB ??= {})["course-page"] = {
    init: (modules) => void (shared = modules),
    async get() {
      const load = async (name) => (await Object.values(shared[`@jupyterlab/${name}`])[0].get())();
      const [{ ILoggerRegistry }, apputils, { PageConfig }] = await Promise.all(
        ["logconsole", "apputils", "coreutils"].map(load),
      );
      // Every language uses the English edition's storage, so a learner's answers go with them.
      const base = PageConfig.getOption("baseUrl");
      const storageOf = (language) => `JupyterLite Storage - ${base.replace(/[^/]+\/$/, `${language}/`)}`;
      Object.assign(config, { site: PageConfig.getBaseUrl(), storage: storageOf("en"), earlierStorages: [storageOf("zh")] });
      PageConfig.setOption("contentsStorageName", config.storage);
      const plugin = {
        id: "course-page:plugin",
        autoStart: true,
        requires: [ILoggerRegistry],
        activate: (app, logs) => activate(app, logs, apputils),
      };
      return () => ({ __esModule: true, default: plugin });
    },
  };
})();
