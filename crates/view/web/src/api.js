// Questions to the server.

/**
 * Fails with a sentence for the user.
 * @template {keyof Questions} Name
 * @param {Name} name
 * @param {Questions[Name][0]} details
 * @returns {Promise<Questions[Name][1]>}
 */
export async function ask(name, details) {
  const body = JSON.stringify({ ask: name, ...details });
  const response = await fetch("ask", { method: "POST", headers: { "Content-Type": "application/json" }, body }).catch(
    () => {
      throw new Error("The server has stopped.");
    },
  );
  if (!response.ok) throw new Error(await response.text());
  const reply = await response.json();
  if ("error" in reply) throw new Error(reply.error);
  return reply.value;
}
