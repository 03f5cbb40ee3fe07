// A click on a heading sorts by its column, and another reverses it. Cells with no figure stay last.
for (const heading of document.querySelectorAll("table.sortable th")) {
  heading.addEventListener("click", () => {
    const body = heading.closest("table").tBodies[0];
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.children) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const order = (...rows) => {
      const [a, b] = rows.map((row) => row.cells[heading.cellIndex]);
      const [hasA, hasB] = [a, b].map((cell) => "value" in cell.dataset);
      if (hasA !== hasB) return hasB - hasA;
      return sign * (hasA ? a.dataset.value - b.dataset.value : a.textContent.localeCompare(b.textContent));
    };
    body.append(...[...body.rows].sort(order));
  });
}
