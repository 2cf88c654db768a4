// On a site of the reader's choice, every page is veiled before it is drawn.
/* global Check, WHOLE_PAGE, startCheck */
"use strict";

startCheck((wasAskedFor) => new Check({ ...WHOLE_PAGE, isAutomatic: true }, wasAskedFor));
