// The page of Corner Books. It talks only to the harness, and the harness talks to the model.

const element = (id) => document.getElementById(id);
let conversationId = null;

// Send one request to the harness, and return the JSON of its reply.
async function api(method, path, body) {
  const response = await fetch("/api" + path, {
    method,
    headers: { "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

function showConversation(conversation) {
  element("title").textContent = conversation.title;
  const items = conversation.messages.map((message) => {
    const item = document.createElement("li");
    item.className = message.role;
    item.textContent = message.content;
    return item;
  });
  element("messages").replaceChildren(...items);

  const link = element("export");
  link.href = `/api/conversations/${conversation.id}/export`;
  link.download = `${conversation.id}.zip`;
  link.hidden = false;
}

async function send(event) {
  event.preventDefault(); // otherwise the form would load a new page
  const content = element("draft").value;
  if (content.trim() === "") return;
  element("draft").value = "";
  element("send").disabled = true;
  try {
    conversationId ??= (await api("POST", "/conversations")).conversation.id;
    const reply = await api("POST", `/conversations/${conversationId}/messages`, { content });
    showConversation(reply.conversation);
    element("problem").textContent = "";
  } catch (error) {
    element("problem").textContent = `That was not sent: ${error.message}`;
  } finally {
    element("send").disabled = false;
  }
}

element("compose").addEventListener("submit", send);
api("GET", "/config").then((config) => {
  element("model").textContent = config.model_name;
});
