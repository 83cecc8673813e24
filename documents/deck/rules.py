"""What PowerPoint insists on, beyond the schema. The editor keeps to these rules, and lint checks them."""

from .xml import Element, attribute, local

_PRESETS = {
    "": "rect ellipse diamond rtTriangle dodecagon heart cloud lightningBolt funnel pieWedge irregularSeal1"
    " irregularSeal2 line lineInv straightConnector1 bentConnector2 curvedConnector2 chartPlus chartStar chartX"
    " cornerTabs plaqueTabs squareTabs",
    "adj": "roundRect triangle chevron homePlate parallelogram trapezoid octagon plus can cube donut bevel bracePair"
    " bracketPair diagStripe foldedCorner horizontalScroll verticalScroll leftBracket rightBracket moon noSmoking"
    " plaque round1Rect snip1Rect smileyFace star4 star8 star12 star16 star24 star32 sun teardrop",
    "adj1": "bentConnector3 curvedConnector3 frame mathMinus mathMultiply mathPlus",
    "adj1 adj2": "rightArrow leftArrow upArrow downArrow leftRightArrow upDownArrow notchedRightArrow stripedRightArrow"
    " swooshArrow arc chord pie corner halfFrame wave doubleWave gear6 gear9 leftBrace rightBrace mathEqual"
    " nonIsoscelesTrapezoid ribbon ribbon2 round2DiagRect round2SameRect snip2DiagRect snip2SameRect snipRoundRect"
    " cloudCallout wedgeEllipseCallout wedgeRectCallout bentConnector4 curvedConnector4",
    "adj1 adj2 adj3": "bentUpArrow blockArc curvedDownArrow curvedLeftArrow curvedRightArrow curvedUpArrow quadArrow"
    " ellipseRibbon ellipseRibbon2 leftRightRibbon leftRightUpArrow leftUpArrow mathDivide mathNotEqual"
    " wedgeRoundRectCallout bentConnector5 curvedConnector5",
    "adj1 adj2 adj3 adj4": "bentArrow downArrowCallout leftArrowCallout leftRightArrowCallout quadArrowCallout"
    " rightArrowCallout upArrowCallout upDownArrowCallout callout1 accentCallout1 borderCallout1 accentBorderCallout1",
    "adj1 adj2 adj3 adj4 adj5": "circularArrow leftCircularArrow leftRightCircularArrow uturnArrow",
    "adj1 adj2 adj3 adj4 adj5 adj6": "callout2 accentCallout2 borderCallout2 accentBorderCallout2",
    "adj1 adj2 adj3 adj4 adj5 adj6 adj7 adj8": "callout3 accentCallout3 borderCallout3 accentBorderCallout3",
    "vf": "decagon",
    "hf vf": "pentagon heptagon",
    "adj vf": "hexagon",
    "adj hf": "star6 star10",
    "adj hf vf": "star5 star7",
}
_FLOWCHART = (
    "Process AlternateProcess Decision InputOutput PredefinedProcess InternalStorage Document Multidocument Terminator"
    " Preparation ManualInput ManualOperation Connector OffpageConnector PunchedCard PunchedTape SummingJunction Or"
    " Collate Sort Extract Merge OfflineStorage OnlineStorage MagneticTape MagneticDisk MagneticDrum Display Delay"
)
_BUTTONS = "Blank Home Help Information ForwardNext BackPrevious End Beginning Return Document Sound Movie"

PRESETS: dict[str, tuple[str, ...]] = {  # each preset shape, and the adjust values that it has
    **{name: tuple(guides.split()) for guides, names in _PRESETS.items() for name in names.split()},
    **{f"flowChart{name}": () for name in _FLOWCHART.split()},
    **{f"actionButton{name}": () for name in _BUTTONS.split()},
}


def label_positions(plot: Element) -> tuple[str, ...]:
    """The values of `c:dLblPos` that a plot, such as a `c:barChart`, can show."""
    match local(plot):
        case "barChart":
            stacked = attribute(plot, "c:grouping") in ("stacked", "percentStacked")
            return ("ctr", "inEnd", "inBase") if stacked else ("ctr", "inEnd", "inBase", "outEnd")
        case "lineChart" | "scatterChart" | "bubbleChart" | "stockChart":
            return "ctr", "l", "r", "t", "b"
        case "pieChart" | "pie3DChart" | "ofPieChart":
            return "ctr", "inEnd", "outEnd", "bestFit"
    return ()
