import { access, constants, stat } from "node:fs/promises";
import { delimiter, join } from "node:path";

const NAMES = ["chromium", "chromium-browser", "google-chrome-stable", "google-chrome", "chrome"];

function installedPaths(): string[] {
  const { platform, env } = process;
  if (platform === "darwin") {
    return ["Chromium", "Google Chrome"].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);
  }
  if (platform !== "win32") return ["/opt/google/chrome/chrome"];
  const roots = [env.LOCALAPPDATA, env.PROGRAMFILES, env["PROGRAMFILES(X86)"]];
  return roots.flatMap((root) => (root ? [join(root, "Google", "Chrome", "Application", "chrome.exe")] : []));
}

function onPath(name: string): string[] {
  const file = process.platform === "win32" && !/\.exe$/i.test(name) ? `${name}.exe` : name;
  // An empty entry would mean the working directory.
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return folders.map((folder) => join(folder, file));
}

async function isProgram(path: string): Promise<boolean> {
  try {
    await access(path, constants.X_OK);
    return (await stat(path)).isFile();
  } catch {
    return false;
  }
}

/** The program that `web.fetch.browser` names: a path, a name on PATH, or `auto`. */
export async function locateBrowser(setting: string): Promise<string> {
  const isAuto = setting.toLowerCase() === "auto";
  const named = /[/\\]/.test(setting) ? [setting] : onPath(setting);
  for (const path of isAuto ? [...NAMES.flatMap(onPath), ...installedPaths()] : named) {
    if (await isProgram(path)) return path;
  }
  throw new Error(
    isAuto
      ? "No Chromium or Chrome was found. Install one (on Debian: apt install chromium), or set web.fetch.browser to its path."
      : `There is no program "${setting}". Set web.fetch.browser to the path of Chromium or Chrome, or to auto.`,
  );
}
