// A JupyterLab extension. It saves every open notebook that was edited, and only then runs a cell.
// So a cell that never ends loses no edit, and progress() and hand_in() read what is on screen.
(() => {
  let shared;
  (window._JUPYTERLAB ??= {})["course-saving"] = {
    init: (modules) => void (shared = modules),
    async get() {
      const { INotebookCellExecutor, runCell } = (await Object.values(shared["@jupyterlab/notebook"])[0].get())();
      const saved = new WeakMap(); // each notebook's text when we last saved it

      async function save({ context }) {
        if (!context?.isReady || !context.model.dirty || context.contentsModel?.writable === false) return;
        const { sharedModel } = context.model;
        const text = JSON.stringify((sharedModel.cells ?? [sharedModel]).map((each) => each.getSource()));
        if (saved.get(context) === text) return; // only its outputs are new
        await context.save();
        saved.set(context, text);
      }

      function activate(app) {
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
