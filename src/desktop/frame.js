// One expression, whose value has the functions that frames.c calls in a frame.
// A form's fields shadow its properties, so `id`, `children` and `matches` are never read.
(() => {
  const PIERCE = " >>> ";
  const INTERACTIVE = [
    ..."a button input select textarea details summary [onclick] [tabindex]".split(" "),
    "[contenteditable]:not([contenteditable=false])",
    ...(
      "button link checkbox radio tab menuitem switch textbox combobox listbox option slider" +
      " spinbutton"
    )
      .split(" ")
      .map((role) => `[role=${role}]`),
  ].join();
  const WORDLESS = "script, style, noscript, template, head";
  const BUTTONS = "input[type=submit], input[type=button], input[type=reset]";
  const PICKERS = [
    "select",
    ..."date time datetime-local month week".split(" ").map((type) => `[type=${type}]`),
  ].join();
  const SECRETS = "[type=password], [autocomplete*=password], [name*=passw i], [id*=passw i]";

  const secrets = new WeakSet();
  let kept = [],
    texts = new Map();
  const is = (element, selector) => Element.prototype.matches.call(element, selector);
  const keep = (element) => kept.push(element) - 1;
  const isFrame = (element) => is(element, "iframe, frame");
  const isDisabled = (element) =>
    element.closest(
      ":is(button, input, select, textarea, option):disabled, [aria-disabled=true]",
    ) !== null;
  const above = (node) => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host;

  function isShown(element, checkOpacity) {
    if (getComputedStyle(element).display === "contents")
      return isShown(above(element), checkOpacity);
    const { width, height } = element.getBoundingClientRect();
    const hasExtent = width > 0 || height > 0 || (is(element, "a") && boxesOf(element).length > 0);
    return hasExtent && element.checkVisibility({ checkOpacity, checkVisibilityCSS: true });
  }

  // A styled checkbox is a label around an input that cannot be seen.
  const isInteractive = (element) =>
    is(element, INTERACTIVE) ||
    (is(element, "label") && element.control !== null && !isShown(element.control, true));

  // It stays one when a button shows its text.
  function isSecret(field) {
    if (is(field, SECRETS) || /disc|circle|square/.test(getComputedStyle(field).webkitTextSecurity))
      secrets.add(field);
    return secrets.has(field);
  }

  function* childrenOf(parent) {
    for (let child = parent?.firstElementChild; child; child = child.nextElementSibling)
      yield child;
  }

  function* textsIn(root) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const parent = walker.currentNode.parentElement ?? root.host;
      if (!parent.closest(WORDLESS)) yield [walker.currentNode.data, parent, walker.currentNode];
    }
  }

  function textOf(element, most) {
    let text = "";
    if (is(element, "input, textarea")) {
      const isQuiet = isSecret(element) || is(element, "[type=checkbox], [type=radio]");
      text = (isQuiet ? "" : element.value) || element.placeholder;
    } else if (is(element, "select")) {
      text = [...element.selectedOptions].map((option) => option.label).join(", ");
    } else {
      for (const [piece, parent] of textsIn(element)) {
        const isLaidOut =
          parent === element ||
          getComputedStyle(parent).display === "contents" ||
          parent.checkVisibility({ checkVisibilityCSS: true });
        if (isLaidOut && !(is(parent, "textarea") && isSecret(parent)))
          text = (text + piece).replace(/\s+/g, " ");
        if (text.length > 2 * most) break;
      }
    }
    return [
      ...text
        .replace(/\s+/g, " ")
        .trim()
        .slice(0, 2 * most),
    ]
      .slice(0, most)
      .join("");
  }

  function stepTo(element) {
    const twins = [...childrenOf(element.parentNode)].filter(
      (other) => other.localName === element.localName,
    );
    return (
      CSS.escape(element.localName) +
      (twins.length > 1 ? `:nth-of-type(${twins.indexOf(element) + 1})` : "")
    );
  }

  const byTestId = (id) =>
    `[data-testid="${id.replace(/["\\]/g, "\\$&").replace(/[\n\r\f]/g, CSS.escape)}"]`;

  // The first of its names that leads to no earlier element.
  function selectorOf(element) {
    const root = element.getRootNode(),
      steps = [];
    const id = element.getAttribute("id"),
      testId = element.getAttribute("data-testid");
    const leadsHere = (name) => name && root.querySelector(name) === element;
    let name = [id && `#${CSS.escape(id)}`, testId && byTestId(testId)].find(leadsHere);
    if (!name) {
      let at = element;
      for (; at && at !== document.body; at = at.parentElement) steps.unshift(stepTo(at));
      name = steps.join(" > ");
      if (!leadsHere(name))
        name = [...(at ? ["body"] : root.host ? [":host"] : []), ...steps].join(" > ");
    }
    return root.host ? selectorOf(root.host) + PIERCE + name : name;
  }

  function matchesIn(root, query) {
    if (query.text === undefined) return root.querySelectorAll(query.selector);
    const wanted = query.text.trim();
    const fits = (text) =>
      query.fuzzy ? text.toLowerCase().includes(wanted.toLowerCase()) : text.trim() === wanted;
    const labels = [
      ...textsIn(root),
      ...[...root.querySelectorAll(BUTTONS)].map((button) => [button.value, button]),
    ];
    const found = labels.filter(([text]) => fits(text));
    for (const [, element, node] of found) if (!texts.has(element)) texts.set(element, node);
    return new Set(found.map(([, element]) => element));
  }

  // Splits a selector at its first >>> outside quotes.
  function cut(selector) {
    for (const token of selector.matchAll(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\\.|>>>/g))
      if (token[0] === ">>>")
        return [selector.slice(0, token.index), selector.slice(token.index + 3)];
    return [selector];
  }

  // A root's own matches come first, so that a selector from inspect() finds its element again.
  function* search(root, query) {
    const [head, rest] = query.selector === undefined ? [] : cut(query.selector);
    if (rest !== undefined) document.createDocumentFragment().querySelector(cut(rest)[0]);
    for (const element of matchesIn(root, { ...query, selector: head })) {
      if (rest === undefined) yield { element };
      else if (isFrame(element)) yield { element, query: { selector: rest } };
      else if (element.shadowRoot) yield* search(element.shadowRoot, { selector: rest });
    }
    for (const element of root.querySelectorAll("*")) {
      if (element.shadowRoot) yield* search(element.shadowRoot, query);
      else if (isFrame(element) && isShown(element)) yield { element, query };
    }
  }

  // Matches, and frames that may hold more. Hidden text comes last. A string is an error.
  function find({ query, wanted }) {
    const leads = [],
      hidden = [];
    kept = [];
    texts = new Map();
    if (query.testId !== undefined) query = { selector: byTestId(query.testId) };
    try {
      for (const lead of search(document, query)) {
        const isLast = query.text !== undefined && !isShown(lead.element);
        (isLast ? hidden : leads).push(lead);
        if (!isLast && !lead.query && --wanted === 0) break;
      }
    } catch (error) {
      if (error.name !== "SyntaxError") throw error;
      return "The selector is not valid CSS";
    }
    return [...leads, ...hidden.slice(0, wanted)].map((lead) => ({
      handle: keep(lead.element),
      query: lead.query,
    }));
  }

  function placeWithin({ handle, place }) {
    const frame = kept[handle],
      box = frame.getBoundingClientRect(),
      style = getComputedStyle(frame);
    const scale = box.width / frame.offsetWidth || 1;
    return {
      x:
        place.x +
        place.scale * (box.x + scale * (frame.clientLeft + parseFloat(style.paddingLeft))),
      y: place.y + place.scale * (box.y + scale * (frame.clientTop + parseFloat(style.paddingTop))),
      scale: place.scale * scale,
      prefix: place.prefix + selectorOf(frame) + PIERCE,
    };
  }

  function lineOf(element, place) {
    const box = element.getBoundingClientRect(),
      text = textOf(element, 80);
    const [x, y, width, height] = [
      place.x + place.scale * box.x,
      place.y + place.scale * box.y,
      place.scale * box.width,
      place.scale * box.height,
    ].map(Math.round);
    const role = element.getAttribute("role"),
      testId = element.getAttribute("data-testid");
    const flags = [
      isInteractive(element) && "interactive",
      is(element, ":disabled, [aria-disabled=true]") && "disabled",
      is(element, ":focus") && "focused",
      is((is(element, "label") && element.control) || element, "input:checked") && "checked",
      role && `role=${role}`,
      testId && `testid=${testId}`,
    ]
      .filter(Boolean)
      .join(", ")
      .replace(/\s+/g, " ");
    return `[${element.localName}] ${place.prefix}${selectorOf(element)}${text && ` — "${text}"`}${flags && ` (${flags})`} @ ${x},${y} ${width}x${height}`;
  }

  // Lines, and the handles of frames, until there is more than `room` for.
  function inspect({ handle, place, interactiveOnly, room }) {
    if (handle === null) kept = [];
    const entries = [],
      pending = [handle === null ? (document.body ?? document.documentElement) : kept[handle]];
    for (let element; room >= 0 && (element = pending.pop());) {
      const { display } = getComputedStyle(element);
      if (display === "none") continue;
      if (display !== "contents" && isShown(element, true)) {
        if (!interactiveOnly || isInteractive(element))
          room -= entries[entries.push(lineOf(element, place)) - 1].length;
        if (isFrame(element)) entries.push(keep(element));
      }
      for (const child of [...childrenOf(element.shadowRoot), ...childrenOf(element)].reverse())
        pending.push(child);
    }
    return entries;
  }

  function topAt(x, y) {
    let top = document.elementFromPoint(x, y);
    for (let inner; (inner = top?.shadowRoot?.elementFromPoint(x, y)) && inner !== top;)
      top = inner;
    return top;
  }

  function isWithin(node, ancestor) {
    while (node && node !== ancestor) node = above(node);
    return node === ancestor;
  }

  function isTurned(element) {
    const { transform, rotate } = getComputedStyle(element),
      { a, b, c, d } = new DOMMatrix(transform);
    return (
      a < 0 ||
      b !== 0 ||
      c !== 0 ||
      d < 0 ||
      rotate !== "none" ||
      (Boolean(above(element)) && isTurned(above(element)))
    );
  }

  // What keeps a click at that point of the page from the element; empty if nothing does.
  function obstacle({ handle, place, x, y }) {
    const element = kept[handle],
      top = topAt((x - place.x) / place.scale, (y - place.y) / place.scale);
    if (isFrame(element) && isTurned(element))
      return "lies in a frame that is rotated; click it by x and y";
    if (!top) return "lies outside the window";
    const passesOn = getComputedStyle(element).pointerEvents === "none" && is(top, INTERACTIVE);
    const holdsItsText =
      top === element.getRootNode().host && element.querySelector("slot") !== null;
    if (
      isWithin(top, element) ||
      top.closest("label")?.control === element ||
      holdsItsText ||
      (passesOn && isWithin(element, top))
    )
      return "";
    return `is covered by <${top.localName}> ${place.prefix}${selectorOf(top)}`;
  }

  function boxesOf(node) {
    const contents = new Range();
    contents.selectNodeContents(node);
    return [...(node.getClientRects?.() ?? []), ...contents.getClientRects()].filter(
      (box) => box.width > 0 && box.height > 0,
    );
  }

  // A row's middle may be its Delete button, so the words that were asked for, or others, come first.
  function pointOn(element) {
    const middle = (from, to, most) =>
      from < most && to > 0 ? (Math.max(from, 0) + Math.min(to, most)) / 2 : (from + to) / 2;
    const boxes = [
      ...(texts.get(element) ? boxesOf(texts.get(element)) : []),
      ...boxesOf(element),
      element.getBoundingClientRect(),
    ];
    const points = boxes
      .slice(0, 20)
      .map((box) => [
        middle(box.left, box.right, innerWidth),
        middle(box.top, box.bottom, innerHeight),
      ]);
    return (
      points.find((point) => {
        let at = topAt(...point);
        while (at && at !== element && !is(at, INTERACTIVE)) at = above(at);
        return at === element;
      }) ?? points[0]
    );
  }

  // Where to click it, or why not.
  function aim({ handle, place, scrolls }) {
    const element = kept[handle],
      name = `<${element.localName}> "${textOf(element, 100)}"`;
    if (!isShown(element) && is(element, "option"))
      return { name, obstacle: "is an option; use type_text on its select" };
    if (!isShown(element)) return { name, obstacle: "is hidden" };
    if (isDisabled(element)) return { name, obstacle: "is disabled" };
    if (scrolls) element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    const point = pointOn(element),
      x = place.x + place.scale * point[0],
      y = place.y + place.scale * point[1];
    return { name, x, y, obstacle: obstacle({ handle, place, x, y }) };
  }

  // A click would open a select's list, and land on any part of a date.
  function enter({ handle }) {
    const element = kept[handle];
    if (is(element, ":is(input, textarea)[readonly]")) return "closed";
    if (!is(element, PICKERS)) return "by click";
    element.blur();
    element.focus();
    return "entered";
  }

  // Input is routed to frames by what was last drawn. A hidden window draws nothing.
  const drawn = () =>
    new Promise((done) => {
      requestAnimationFrame(() => requestAnimationFrame(() => done(true)));
      setTimeout(done, 500, true);
    });

  // The handle of the frame that has it, or else what kind of thing has.
  function focus() {
    let element = document.activeElement ?? document.documentElement;
    while (element.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
    kept = [];
    if (isFrame(element)) return keep(element);
    if (isSecret(element)) return "secret";
    if (element.isContentEditable || is(element, "select, :is(input, textarea):read-write"))
      return "field";
    return is(element, "html, body, a, button, input, textarea") ? "none" : "unknown";
  }

  const windowInfo = () =>
    `Title: ${document.title}\nURL: ${location.href}\nViewport: ${innerWidth}x${innerHeight}\nFocused: ${document.hasFocus()}`;

  function setHash({ path }) {
    location.hash = path.startsWith("#") ? path : `#${path}`;
    return drawn();
  }

  const address = () => location.href;

  return {
    element: ({ handle }) => kept[handle],
    find,
    placeWithin,
    inspect,
    obstacle,
    aim,
    enter,
    drawn,
    focus,
    windowInfo,
    setHash,
    address,
  };
})()
