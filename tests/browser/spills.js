// The elements that run over their place. Only a table may, and then it scrolls inside its card.
() => {
    const name = each => `${each.localName}.${each.classList} ${each.textContent.replace(/\s+/g, " ").slice(0, 20)}`;
    const spills = each => {
        const style = getComputedStyle(each);
        if (!each.checkVisibility() || each.closest(".viewer, .visually-hidden")) return false;
        if (each.matches("input, select, textarea, .menu, .ticks") || style.textOverflow === "ellipsis") return false;
        if (style.overflowX === "auto" && each.querySelector("table")) return false;
        return each.clientWidth && each.scrollWidth > each.clientWidth + 1;
    };
    const all = [...document.querySelectorAll("html, body, body *")].filter(spills);
    const found = all.filter(each => !all.some(other => other !== each && each.contains(other)));
    for (const chart of document.querySelectorAll(".audit-chart")) {
        const frame = chart.closest(".card").getBoundingClientRect();
        const marks = [...chart.querySelectorAll("text, span, .bar")].filter(each => each.checkVisibility());
        for (const mark of marks) {
            const a = mark.getBoundingClientRect();
            const meets = b => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
            const others = marks.filter(each => each !== mark).map(each => each.getBoundingClientRect());
            if (a.left < frame.left || a.right > frame.right || others.some(meets)) found.push(mark);
        }
    }
    return [...new Set(found.map(name))];
}
