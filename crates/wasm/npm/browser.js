import init from "./polyshade.js";

await init();

export * from "./api.js";
