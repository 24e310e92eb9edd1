import { join } from "node:path";
import { scratchFolder } from "../support/world.js";
import { SQLITE } from "./databases.js";
import { sealContract } from "./seals.js";

sealContract(() => join(scratchFolder(), "web.db"), SQLITE);
