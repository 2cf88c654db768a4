import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build/", "dist/", ".venv/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: { eqeqeq: "error", "no-eval": "error", "no-var": "error", "prefer-const": "error" },
  },
  {
    files: ["trigcore/reports/*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-redeclare": ["error", { builtinGlobals: false }] },
  },
  {
    // Content scripts cannot be modules. They share names through "global" and "exported" comments.
    files: ["integrations/browser/**/*.js"],
    languageOptions: { sourceType: "script", globals: globals.webextensions },
  },
  {
    files: ["integrations/browser/background/*.js"],
    languageOptions: { sourceType: "module" },
  },
];
