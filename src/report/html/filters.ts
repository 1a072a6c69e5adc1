/** Runs in the page, from its own source text, so it can use nothing outside itself. */
export function runFilters(): void {
  const form = document.forms[0];
  const status = document.querySelector('output');
  if (!form || !status) return;
  const all = (selector: string, root: ParentNode = document): HTMLElement[] => [
    ...root.querySelectorAll<HTMLElement>(selector),
  ];

  const apply = (): void => {
    const chosen = new FormData(form);
    const wants = (name: string, value: string | undefined): boolean => !chosen.get(name) || chosen.get(name) === value;
    const search = String(chosen.get('search')).trim().toLowerCase();
    for (const group of all('[data-controller]')) {
      const isWanted = wants('controller', group.dataset.controller);
      const items = all('[data-rule]', group);
      for (const item of items) {
        const { rule, severity, deny } = item.dataset;
        const found = !item.matches('.finding') || item.textContent.toLowerCase().includes(search);
        item.hidden = !(isWanted && found && wants('rule', rule) && wants('severity', severity) && wants('deny', deny));
      }
      group.hidden =
        items.every((item) => item.hidden) ||
        (search !== '' && group.matches('section') && all('.finding:not([hidden])', group).length === 0);
    }
    status.value = `${all('.finding:not([hidden])').length} of ${all('.finding').length} listed findings shown`;
    document.documentElement.style.colorScheme = String(chosen.get('theme'));
  };
  form.addEventListener('input', apply);
  form.addEventListener('submit', (event) => event.preventDefault());
  apply();
}
