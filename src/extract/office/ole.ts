import { ToolError } from "../../core/errors.js";
import { encryptedError } from "../archive/errors.js";

const OLDER_FORMATS = Object.entries({ WordDocument: "doc", Workbook: "xls", "PowerPoint Document": "ppt" });

/** Says why an OLE container cannot be read. Office wraps a file in one when it is given a password. */
export function refuseOle(bytes: Uint8Array): never {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const hasStream = (name: string): boolean => file.includes(Buffer.from(name, "utf16le"));
  if (hasStream("EncryptedPackage") || hasStream("EncryptionInfo")) throw encryptedError();
  const extension = OLDER_FORMATS.find(([stream]) => hasStream(stream))?.[1];
  const message = extension
    ? `This is an Office 97-2003 file (.${extension}), which cannot be read. Look for a .${extension}x, PDF or HTML version.`
    : "This is an OLE container, such as an encrypted or older Office file, and cannot be read. Look for a PDF or HTML version.";
  throw new ToolError("unsupported_content", message);
}
