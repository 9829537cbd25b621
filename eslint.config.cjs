// For scripts/lint, which tells Node where these packages are.
const { configs } = require("@eslint/js");
const globals = require("globals");

module.exports = [
  configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  // Only tsc knows the names that the plain scripts in web/ declare.
  { files: ["web/modules/*.js"], rules: { "no-undef": "off" } },
  {
    files: ["tests/**"],
    languageOptions: { globals: globals.node },
    rules: { "no-unused-vars": ["error", { args: "none" }] },
  },
  { files: ["tests/**/*.js"], languageOptions: { sourceType: "commonjs" } },
];
