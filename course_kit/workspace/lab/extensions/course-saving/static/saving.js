// A JupyterLab extension. It saves every open notebook that was edited, and only then runs a cell.
// So a cell that never ends loses no edit, and progress() and hand_in() read what is on screen.
(() => {
  let shared;
  (window._JUPYTERLAB ??= {})["course-saving"] = {
    init: (modules) => void (shared = modules),
    async get() {
      const { INotebookCellExecutor, runCell } = (await Object.values(shared["@jupyterlab/notebook"])[0].get())();
      const saved = new WeakMap(); // each document's text when it was last saved
      const textOf = ({ model: { sharedModel } }) =>
        JSON.stringify((sharedModel.cells ?? [sharedModel]).map((each) => each.getSource()));

      // When two saves overlap, JupyterLab takes the first for a stranger's, and offers to revert.
      function takeTurnsToSave(_, context) {
        if (Object.hasOwn(context, "save")) return; // a second view of one document
        const plainSave = context.save.bind(context);
        async function saveNow() {
          const text = textOf(context);
          await plainSave();
          saved.set(context, text);
        }
        let last = Promise.resolve();
        context.save = () => (last = last.then(saveNow, saveNow));
        context.fileChanged.connect(() => saved.delete(context));
      }

      async function save({ context }) {
        if (!context?.isReady || !context.model.dirty || context.contentsModel?.writable === false) return;
        if (saved.get(context) !== textOf(context)) await context.save(); // else only its outputs are new
      }

      function activate(app) {
        for (const kind of ["Notebook", "Editor"]) app.docRegistry.addWidgetExtension(kind, { createNew: takeTurnsToSave });
        let saving = Promise.resolve(); // one chain, so that cells still run in order
        return {
          async runCell(options) {
            await (saving = saving.then(() => Promise.allSettled([...app.shell.widgets("main")].map(save))));
            return runCell(options);
          },
        };
      }
      const plugin = { id: "course-saving:plugin", autoStart: true, provides: INotebookCellExecutor, activate };
      return () => ({ __esModule: true, default: plugin });
    },
  };
})();
